// SPDX-License-Identifier: GPL-2.0
#include "perfetto/pauses.h"

#include "kernel/procfs.h"

struct measured {
	uint64_t opened;
	uint64_t closed;
};

struct pauses {
	struct timeline *timeline;
	uint64_t to_boot;
	GArray *held;		/* struct coz_event */
	GArray *windows;	/* struct measured */
	GHashTable *names;	/* of processes, by pid, as they were when first met */
};

struct pauses *pauses_new(struct timeline *timeline, uint64_t to_boot)
{
	struct pauses *pauses = g_new(struct pauses, 1);

	*pauses = (struct pauses){
		.timeline = timeline,
		.to_boot = to_boot,
		.held = g_array_new(false, false, sizeof(struct coz_event)),
		.windows = g_array_new(false, false, sizeof(struct measured)),
		.names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	return pauses;
}

void pauses_free(struct pauses *pauses)
{
	g_array_unref(pauses->held);
	g_array_unref(pauses->windows);
	g_hash_table_unref(pauses->names);
	g_free(pauses);
}

static struct timeline_thread thread_of(struct pauses *pauses, int32_t pid, int32_t tid,
					const char *name)
{
	char *process = g_hash_table_lookup(pauses->names, GINT_TO_POINTER(pid));

	if (!process) {
		process = name && pid == tid ? g_strdup(name) : procfs_name(pid);
		g_hash_table_insert(pauses->names, GINT_TO_POINTER(pid), process);
	}
	return (struct timeline_thread){ pid, tid, name, process };
}

static void write_wake(struct pauses *pauses, const struct coz_event *event)
{
	struct timeline_thread wakee = thread_of(pauses, event->pid, event->tid, event->name);
	struct timeline_thread waker = thread_of(pauses, event->waker_pid, event->waker_tid, NULL);

	timeline_wake(pauses->timeline, &waker, event->began + pauses->to_boot, &wakee,
		      event->ended + pauses->to_boot, event->delay_ns);
}

void pauses_take(const struct coz_event *event, void *data)
{
	struct pauses *pauses = data;

	if (!event->tid)
		return;
	if (event->kind == COZ_EVENT_PAUSE)
		g_array_append_vals(pauses->held, event, 1);
	else if (event->kind == COZ_EVENT_WAKE && event->waker_tid)
		write_wake(pauses, event);
}

bool pauses_are_many(const struct pauses *pauses)
{
	return pauses->held->len >= PAUSES_MAX_HELD;
}

void pauses_note_window(struct pauses *pauses, uint64_t opened, uint64_t closed)
{
	g_array_append_vals(pauses->windows, &(struct measured){ opened, closed }, 1);
}

/* Writes what is left of the pause from *@from up to @until. */
static void write_part(struct pauses *pauses, const struct coz_event *event, uint64_t *from,
		       uint64_t until, bool measured)
{
	struct timeline_thread thread = thread_of(pauses, event->pid, event->tid, event->name);

	until = MIN(until, event->ended);
	if (until <= *from)
		return;
	timeline_pause(pauses->timeline, &thread, *from + pauses->to_boot, until + pauses->to_boot,
		       measured);
	*from = until;
}

static void write_pause(struct pauses *pauses, const struct coz_event *event, uint64_t open_since)
{
	const struct measured *windows = (void *)pauses->windows->data;
	unsigned int first = pauses->windows->len;
	uint64_t from = event->began;

	while (first && windows[first - 1].closed > from)
		first--;
	for (unsigned int i = first; i < pauses->windows->len; i++) {
		write_part(pauses, event, &from, windows[i].opened, false);
		write_part(pauses, event, &from, windows[i].closed, true);
	}
	write_part(pauses, event, &from, open_since, false);
	write_part(pauses, event, &from, UINT64_MAX, true);
}

void pauses_flush(struct pauses *pauses, uint64_t open_since)
{
	for (unsigned int i = 0; i < pauses->held->len; i++)
		write_pause(pauses, &g_array_index(pauses->held, struct coz_event, i), open_since);
	g_array_set_size(pauses->held, 0);
}
