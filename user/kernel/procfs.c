// SPDX-License-Identifier: GPL-2.0
#include "kernel/procfs.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#define DELETED_SUFFIX " (deleted)"

/* In /proc/PID/stat, counted from the one after the name. */
#define START_TIME_FIELD 19

/* The columns of /proc/PID/maps. */
enum { MAPS_RANGE, MAPS_MODE, MAPS_OFFSET, MAPS_DEVICE, MAPS_INODE, MAPS_PATH, MAPS_COLUMNS };

bool procfs_check_process(pid_t pid, GError **err)
{
	g_autofree char *path = g_strdup_printf("/proc/%d", pid);

	return g_file_test(path, G_FILE_TEST_EXISTS) ||
	       error_set(err, ERROR_NOT_FOUND,
			 "no such process: %d\nFind its pid with: pgrep -a NAME", pid);
}

/* The content of the file at @path, which is freed. Or NULL. */
static char *read_text(char *path, size_t *size)
{
	g_autofree char *name = path;
	char *text;

	return g_file_get_contents(name, &text, size, NULL) ? text : NULL;
}

static char **read_fields(char *path, const char *separator)
{
	g_autofree char *content = read_text(path, NULL);

	return g_strsplit(content ?: "", separator, -1);
}

static GDir *open_threads(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);

	return g_dir_open(path, 0, NULL);
}

static bool is_real_time(const char *tid)
{
	int policy = sched_getscheduler((pid_t)g_ascii_strtoll(tid, NULL, 10)) &
		     ~SCHED_RESET_ON_FORK;

	return policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE;
}

struct thread_counts procfs_count_threads(pid_t pid)
{
	g_autoptr(GDir) threads = open_threads(pid);
	struct thread_counts counts = { 0 };
	const char *tid;

	while (threads && (tid = g_dir_read_name(threads))) {
		counts.all++;
		counts.real_time += is_real_time(tid);
	}
	return counts;
}

char *procfs_name(pid_t pid)
{
	char *name = read_text(g_strdup_printf("/proc/%d/comm", pid), NULL);

	return name ? g_strchomp(name) : g_strdup("?");
}

/* What follows @label, which begins with a line break. */
static char *after_label(char *text, const char *label)
{
	char *found = text ? strstr(text, label) : NULL;

	return found ? found + strlen(label) : "";
}

static void read_start(const char *stat, struct process_status *status)
{
	g_auto(GStrv) fields = g_strsplit(strrchr(stat, ')') ?: "", " ", START_TIME_FIELD + 3);
	g_autofree char *machine = read_text(g_strdup("/proc/stat"), NULL);

	status->start_ticks = g_strv_length(fields) > START_TIME_FIELD + 1 ?
			      g_ascii_strtoull(fields[START_TIME_FIELD + 1], NULL, 10) : 0;
	status->started_at = g_ascii_strtoll(after_label(machine, "\nbtime "), NULL, 10) +
			     (int64_t)status->start_ticks / sysconf(_SC_CLK_TCK);
}

bool procfs_status(pid_t pid, struct process_status *status)
{
	g_autofree char *text = read_text(g_strdup_printf("/proc/%d/status", pid), NULL);
	g_autofree char *stat = read_text(g_strdup_printf("/proc/%d/stat", pid), NULL);
	char *next;

	if (!text || !stat)
		return false;
	status->inner_pid = pid;
	for (next = after_label(text, "\nNStgid:"); *next == '\t' && g_ascii_isdigit(next[1]);)
		status->inner_pid = (pid_t)g_ascii_strtoll(next, &next, 10);
	status->first_uid = (uid_t)g_ascii_strtoull(after_label(text, "\nUid:"), &next, 10);
	status->uid = (uid_t)g_ascii_strtoull(next, NULL, 10);
	status->gid = (gid_t)g_ascii_strtoull(after_label(text, "\nGid:"), NULL, 10);
	status->caught_signals = g_ascii_strtoull(after_label(text, "\nSigCgt:"), NULL, 16);
	read_start(stat, status);
	return true;
}

bool procfs_has_thread(pid_t pid, const char *name)
{
	g_autoptr(GDir) threads = open_threads(pid);
	const char *tid;

	while (threads && (tid = g_dir_read_name(threads))) {
		g_autofree char *own = procfs_name((pid_t)g_ascii_strtoll(tid, NULL, 10));

		if (g_str_equal(own, name))
			return true;
	}
	return false;
}

bool procfs_was_given(pid_t pid, const char *text)
{
	static const char *const lists[] = { "cmdline", "environ" };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		size_t size = 0;
		g_autofree char *list = read_text(g_strdup_printf("/proc/%d/%s", pid, lists[i]), &size);

		if (list && memmem(list, size, text, strlen(text)))
			return true;
	}
	return false;
}

int procfs_open_memory(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);

	return open(path, O_RDONLY | O_CLOEXEC);
}

static void clear_mapping(void *element)
{
	struct mapping *mapping = element;

	g_free(mapping->identity);
	g_free(mapping->link);
}

static void add_mapping(GArray *mappings, const char *tid, const char *line)
{
	char **column = g_strsplit(line, " ", MAPS_COLUMNS);

	if (g_strv_length(column) == MAPS_COLUMNS && strchr(column[MAPS_MODE], 'x') &&
	    !g_str_equal(column[MAPS_INODE], "0")) {
		char *dash;
		/* Unlike maps, map_files allows no leading zeros. */
		unsigned long long start = g_ascii_strtoull(column[MAPS_RANGE], &dash, 16);
		unsigned long long end = g_ascii_strtoull(dash + 1, NULL, 16);
		struct mapping mapping = {
			.identity = g_strjoinv(" ", column + MAPS_DEVICE),
			.link = g_strdup_printf("/proc/%s/map_files/%llx-%llx", tid, start, end),
		};

		g_array_append_val(mappings, mapping);
	}
	g_strfreev(column);
}

GArray *procfs_mappings(pid_t pid)
{
	GArray *mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	g_autoptr(GDir) threads = open_threads(pid);
	const char *tid;

	g_array_set_clear_func(mappings, clear_mapping);
	/* A main thread that has exited shows no mappings, but the other threads still do. */
	while (!mappings->len && threads && (tid = g_dir_read_name(threads))) {
		char **lines = read_fields(g_strdup_printf("/proc/%s/maps", tid), "\n");

		for (char **line = lines; *line; line++)
			add_mapping(mappings, tid, *line);
		g_strfreev(lines);
	}
	return mappings;
}

char **procfs_command(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
	g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
	g_autofree char *content = NULL;
	size_t size = 0;

	g_file_get_contents(path, &content, &size, NULL);
	/* A server that sets its title pads it with zeros. */
	while (size && !content[size - 1])
		size--;
	for (size_t at = 0; at < size; at += strlen(content + at) + 1)
		g_strv_builder_add(arguments, content + at);
	return g_strv_builder_end(arguments);
}

char *procfs_root(pid_t pid)
{
	return g_strdup_printf("/proc/%d/root", pid);
}

char *procfs_path_of(int fd)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	char *path = g_file_read_link(link, NULL);

	if (!path)
		return g_steal_pointer(&link);
	if (g_str_has_suffix(path, DELETED_SUFFIX))
		path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
	return path;
}
