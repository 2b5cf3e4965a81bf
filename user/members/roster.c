// SPDX-License-Identifier: GPL-2.0
#include "members/roster.h"

#include "base/text.h"
#include "kernel/procfs.h"

#define MAX_NAMED	8
#define INIT_PID	1

struct program {
	char *name;
	unsigned int processes;
};

struct roll {
	GHashTable *by_name;	/* of struct program */
	unsigned int processes;
	unsigned int threads;
};

static void free_program(void *data)
{
	struct program *program = data;

	g_free(program->name);
	g_free(program);
}

static struct roll roll_new(void)
{
	return (struct roll){
		.by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_program),
	};
}

static void enrol(struct roll *roll, const char *name, unsigned int threads)
{
	struct program *program = g_hash_table_lookup(roll->by_name, name);

	if (!threads)
		return;
	if (!program) {
		program = g_new0(struct program, 1);
		program->name = g_strdup(name);
		g_hash_table_insert(roll->by_name, program->name, program);
	}
	program->processes++;
	roll->processes++;
	roll->threads += threads;
}

static int largest_first(const void *a, const void *b)
{
	const struct program *left = a, *right = b;

	return (int)right->processes - (int)left->processes ?: strcmp(left->name, right->name);
}

static void append_roll(GString *text, const struct roll *roll)
{
	g_autoptr(GList) programs =
		g_list_sort(g_hash_table_get_values(roll->by_name), largest_first);
	const GList *next = programs;

	g_string_append_printf(text, "%u thread%s in %u process%s: ", roll->threads,
			       roll->threads == 1 ? "" : "s", roll->processes,
			       roll->processes == 1 ? "" : "es");
	for (int i = 0; next && i < MAX_NAMED; i++, next = next->next) {
		const struct program *program = next->data;
		g_autofree char *name = text_for_terminal(program->name);

		g_string_append_printf(text, "%s%s", i ? ", " : "", name);
		if (program->processes > 1)
			g_string_append_printf(text, " (%u)", program->processes);
	}
	if (next)
		g_string_append_printf(text, " and %u more",
				       g_hash_table_size(roll->by_name) - MAX_NAMED);
}

char *roster_describe(const GArray *pids)
{
	struct roll all = roll_new(), unpaused = roll_new();
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct thread_counts threads = procfs_count_threads(pid);
		g_autofree char *name = procfs_name(pid);

		enrol(&all, name, threads.all);
		enrol(&unpaused, name, pid == INIT_PID ? threads.all : threads.real_time);
	}
	if (all.processes)
		append_roll(g_string_append(text, "following "), &all);
	else
		g_string_append(text, "no process is in yet: waiting for one");
	if (unpaused.processes)
		append_roll(g_string_append(text, "\nNever paused, as init or real-time, are "),
			    &unpaused);
	g_hash_table_unref(all.by_name);
	g_hash_table_unref(unpaused.by_name);
	return g_string_free(text, FALSE);
}
