// SPDX-License-Identifier: GPL-2.0
#include "plan/path_clues.h"

#include <string.h>

#include "base/clock.h"
#include "model/time_use.h"

#define TELLING_PATH_NS	(100.0 * NS_PER_MS)

struct node_kind {
	uint8_t wait;
	bool polls;
};

struct path_clues {
	const struct call_tree *tree;
	struct stack_index *index;	/* NULL until a role is asked for */
	GArray *frames;			/* struct node_kind, like the next */
	GArray *nodes;
	bool has_spins;
};

struct path_clues *path_clues_new(const struct call_tree *tree)
{
	struct path_clues *clues = g_new0(struct path_clues, 1);

	clues->tree = tree;
	clues->frames = g_array_new(FALSE, FALSE, sizeof(struct node_kind));
	clues->nodes = g_array_new(FALSE, TRUE, sizeof(struct node_kind));
	g_array_set_size(clues->nodes, CALL_TREE_ROOT + 1);
	return clues;
}

void path_clues_free(struct path_clues *clues)
{
	g_clear_pointer(&clues->index, stack_index_free);
	g_array_unref(clues->frames);
	g_array_unref(clues->nodes);
	g_free(clues);
}

/* A loop that waits without sleeping spends much of its time in one of these. */
static bool is_polling(const struct target *function)
{
	static const char *const parts[] = { "clock_gettime", "gettimeofday", "vdso", "nanotime" };
	static const char *const syscalls[] = {
		"sched_yield", "poll", "ppoll", "select", "pselect6", "epoll_wait", "epoll_pwait",
		"epoll_pwait2", NULL
	};

	if (function->kind == TARGET_SYSCALL && g_strv_contains(syscalls, function->name))
		return true;
	for (size_t i = 0; function->kind != TARGET_PROCESS && i < G_N_ELEMENTS(parts); i++)
		if (strstr(function->name, parts[i]))
			return true;
	return false;
}

static struct node_kind kind_at(const GArray *kinds, uint32_t number)
{
	return g_array_index(kinds, struct node_kind, number);
}

static void catch_up(struct path_clues *clues)
{
	struct call_tree_size size = call_tree_size(clues->tree);

	while (clues->frames->len < size.frames) {
		struct target function = call_tree_frame(clues->tree, clues->frames->len).function;
		struct node_kind kind = {
			.wait = function.kind == TARGET_WAIT ? wait_named(function.name) : COZ_WAIT_NONE,
			.polls = is_polling(&function),
		};

		if (function.kind == TARGET_WAIT && g_str_equal(function.name, WAIT_SPIN_NAME)) {
			kind.polls = true;
			clues->has_spins = true;
		}
		g_array_append_val(clues->frames, kind);
	}
	while (clues->nodes->len < size.nodes) {
		struct call_node node = call_tree_nodes(clues->tree)[clues->nodes->len];
		struct node_kind kind = kind_at(clues->frames, node.frame);

		kind.polls |= kind_at(clues->nodes, node.parent).polls;
		g_array_append_val(clues->nodes, kind);
	}
}

/* The path's number, or one that no count has. */
static uint32_t find_path(const struct paths *paths, const char *point)
{
	uint32_t number = 0;

	while (number < paths_size(paths) && (paths_at(paths, number).kind != PATH_THROUGHPUT ||
					      g_strcmp0(paths_at(paths, number).point, point)))
		number++;
	return number;
}

static bool is_time_of(const struct path_count *count, uint32_t path)
{
	return count->path == path && count->node && !count->waiter;
}

static void add_time(struct path_makeup *makeup, struct node_kind kind, double share)
{
	switch (kind.wait) {
	case COZ_WAIT_NONE:
	case COZ_WAIT_CPU:
		makeup->cpu += share;
		makeup->paced += kind.polls ? share : 0;
		return;
	case COZ_WAIT_THROTTLED:
		makeup->throttled += share;
		return;
	case COZ_WAIT_TIMER:
	case COZ_WAIT_IDLE:
		makeup->timed += share;
		break;
	default:
		makeup->calls += wait_is_in_call(kind.wait) ? share : 0;
	}
	makeup->paced += kind.wait == COZ_WAIT_DISK ? 0 : share;
}

static double length_of(const struct paths *paths, uint32_t path)
{
	const struct path_count *counts = paths_counts(paths);
	double ns = 0;

	for (uint32_t i = 0; i < paths_nr_counts(paths); i++)
		ns += is_time_of(&counts[i], path) ? (double)counts[i].ns : 0;
	return ns;
}

struct path_makeup path_clues_makeup(struct path_clues *clues, const char *point)
{
	const struct paths *paths = call_tree_paths(clues->tree);
	const struct path_count *counts = paths_counts(paths);
	uint32_t path = find_path(paths, point);
	double all_ns = length_of(paths, path);
	struct path_makeup makeup = { .is_known = all_ns >= TELLING_PATH_NS };

	catch_up(clues);
	for (uint32_t i = 0; makeup.is_known && i < paths_nr_counts(paths); i++)
		if (is_time_of(&counts[i], path))
			add_time(&makeup, kind_at(clues->nodes, counts[i].node),
				 (double)counts[i].ns / all_ns);
	return makeup;
}

static bool runs_in(const struct path_clues *clues, uint32_t node, uint32_t target)
{
	struct stack stack = stack_index_list(clues->index, node);

	for (uint32_t i = 0; !stack.wait && i < stack.count; i++)
		if (stack.entries[i].target == target)
			return true;
	return false;
}

struct thread_time {
	double all_ns;
	double target_ns;
};

static double largest_thread_share(const struct path_clues *clues, uint32_t target)
{
	g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct call_count *counts = call_tree_counts(clues->tree);
	uint32_t nr_counts = call_tree_size(clues->tree).counts;
	struct thread_time most = { 0 }, *time;

	for (uint32_t i = 0; i < nr_counts; i++) {
		time = g_hash_table_lookup(threads, GUINT_TO_POINTER(counts[i].thread));
		if (!time) {
			time = g_new0(struct thread_time, 1);
			g_hash_table_insert(threads, GUINT_TO_POINTER(counts[i].thread), time);
		}
		time->all_ns += (double)counts[i].ns;
		time->target_ns += runs_in(clues, counts[i].node, target) ? (double)counts[i].ns : 0;
	}
	for (uint32_t i = 0; i < nr_counts; i++) {
		time = g_hash_table_lookup(threads, GUINT_TO_POINTER(counts[i].thread));
		most = time->target_ns > most.target_ns ? *time : most;
	}
	return most.all_ns > 0 ? most.target_ns / most.all_ns : 0;
}

struct path_role path_clues_role(struct path_clues *clues, const char *point,
				 const struct target *target)
{
	const struct paths *paths = call_tree_paths(clues->tree);
	const struct path_count *counts = paths_counts(paths);
	uint32_t path = find_path(paths, point), number;
	double all_ns = length_of(paths, path);
	struct path_role role = { .is_known = all_ns >= TELLING_PATH_NS };

	if (!role.is_known)
		return role;
	clues->index = clues->index ?: stack_index_new(clues->tree);
	number = stack_index_add(clues->index, target);
	for (uint32_t i = 0; i < paths_nr_counts(paths); i++)
		if (is_time_of(&counts[i], path) && runs_in(clues, counts[i].node, number))
			role.path_share += (double)counts[i].ns / all_ns;
	role.thread_share = largest_thread_share(clues, number);
	return role;
}

bool path_clues_only_spins(struct path_clues *clues, const struct target *target)
{
	catch_up(clues);
	if (!clues->has_spins)
		return false;
	clues->index = clues->index ?: stack_index_new(clues->tree);
	return time_use_only_spins(clues->tree, clues->index, target);
}
