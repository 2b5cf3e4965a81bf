// SPDX-License-Identifier: GPL-2.0
#include "objects/scanner.h"

#include "kernel/listener.h"

struct scanner {
	struct device *device;
	struct object_sync *sync;
	struct listener *listener;
	GQueue waiting;		/* pids, the latest last */
	GHashTable *links;	/* by pid */
	uint64_t lost_events;
	bool had_events;
};

struct scanner *scanner_new(struct device *device, struct object_sync *sync, GError **err)
{
	struct listener *listener = listener_open(device, err);
	struct scanner *scanner;

	if (!listener)
		return NULL;
	scanner = g_new0(struct scanner, 1);
	scanner->device = device;
	scanner->sync = sync;
	scanner->listener = listener;
	scanner->links = g_hash_table_new(NULL, NULL);
	return scanner;
}

void scanner_free(struct scanner *scanner)
{
	if (!scanner)
		return;
	listener_close(scanner->listener);
	g_queue_clear(&scanner->waiting);
	g_hash_table_unref(scanner->links);
	g_free(scanner);
}

static bool is_waiting(const struct scanner *scanner, pid_t pid)
{
	return g_hash_table_contains(scanner->links, GINT_TO_POINTER(pid));
}

static void enqueue(struct scanner *scanner, pid_t pid)
{
	if (is_waiting(scanner, pid))
		return;
	g_queue_push_tail(&scanner->waiting, GINT_TO_POINTER(pid));
	g_hash_table_insert(scanner->links, GINT_TO_POINTER(pid), scanner->waiting.tail);
}

static void dequeue(struct scanner *scanner, pid_t pid)
{
	void *link;

	if (g_hash_table_steal_extended(scanner->links, GINT_TO_POINTER(pid), NULL, &link))
		g_queue_delete_link(&scanner->waiting, link);
}

static void note_event(const struct process_event *event, void *data)
{
	struct scanner *scanner = data;

	scanner->had_events = true;
	if (event->command == COZ_CMD_EXIT)
		dequeue(scanner, event->pid);
	/* A child has its parent's files, but a daemon's parent doesn't stay to show them. */
	else if (event->command != COZ_CMD_FORK || is_waiting(scanner, event->parent))
		enqueue(scanner, event->pid);
}

bool scanner_read_events(struct scanner *scanner, uint64_t lost_events, GError **err)
{
	g_autoptr(GArray) pids = NULL;

	scanner->had_events = false;
	if (listener_drain(scanner->listener, note_event, scanner) &&
	    lost_events == scanner->lost_events)
		return true;
	scanner->lost_events = lost_events;
	pids = device_processes(scanner->device, err);
	for (unsigned int i = 0; pids && i < pids->len; i++)
		enqueue(scanner, g_array_index(pids, pid_t, i));
	return pids;
}

void scanner_scan(struct scanner *scanner, int64_t length_us)
{
	int64_t deadline = g_get_monotonic_time() + length_us;

	while (scanner->waiting.length && g_get_monotonic_time() < deadline) {
		pid_t pid = GPOINTER_TO_INT(scanner->waiting.tail->data);

		dequeue(scanner, pid);
		object_sync_scan_process(scanner->sync, pid);
	}
}

void scanner_skip(struct scanner *scanner)
{
	g_queue_clear(&scanner->waiting);
	g_hash_table_remove_all(scanner->links);
}

/* An exit may be told before its files are unmapped or deleted, so events get a second look. */
int scanner_fd(const struct scanner *scanner)
{
	return scanner->had_events || scanner->waiting.length ? -1 : listener_fd(scanner->listener);
}
