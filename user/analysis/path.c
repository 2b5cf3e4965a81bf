// SPDX-License-Identifier: GPL-2.0
#include "analysis/path.h"

#include <math.h>

static const enum path_part parts_of_waits[COZ_NR_WAITS] = {
	[COZ_WAIT_DISK] = PART_DISK,	[COZ_WAIT_NETWORK] = PART_NETWORK,
	[COZ_WAIT_TIMER] = PART_TIMER,	[COZ_WAIT_OTHER] = PART_OTHER,
	[COZ_WAIT_CPU] = PART_CPU,	[COZ_WAIT_THROTTLED] = PART_THROTTLED,
	[COZ_WAIT_IDLE] = PART_IDLE,	[COZ_WAIT_MEMBER] = PART_OTHER,
};

const char *path_part_name(enum path_part part)
{
	static const char *const names[NR_PATH_PARTS] = {
		"program", "libraries", "kernel", "disk", "network", "timer", "cpu", "throttled",
		"idle", "other", "spinning",
	};

	return names[part];
}

static enum path_part part_of(const struct call_tree *tree, uint32_t node, struct stack stack)
{
	unsigned int flags = call_tree_frames(tree)[call_tree_nodes(tree)[node].frame].flags;

	if (stack.is_spinning)
		return PART_SPINNING;
	if (stack.wait)
		return parts_of_waits[stack.wait];
	if (stack.in_kernel)
		return PART_KERNEL;
	return flags & (FRAME_IN_SCOPE | FRAME_BINARY_IN_SCOPE) ? PART_PROGRAM : PART_LIBRARIES;
}

static void add_time(struct critical_path *path, const struct profile *profile,
		     const struct attributions *all, const struct path_count *count)
{
	struct stack stack = stack_index_list(profile->stacks, count->node);

	path->ns += (double)count->ns;
	path->parts[part_of(profile->tree, count->node, stack)] += (double)count->ns;
	for (uint32_t i = 0; i < stack.count && wait_is_critical_to_code(stack.wait); i++)
		path_shares_add(path->shares, attributions_at(all, stack.entries[i].target),
				(double)count->ns);
}

/* More CPUs would shorten that time, and so it is wait:cpu's too. */
static void add_queueing(struct critical_path *path, const struct attribution *wait, uint64_t ns)
{
	path->queued_share += (double)ns;
	path_shares_add(path->shares, wait, (double)ns);
}

static struct critical_path *path_new(const struct profile *profile, const struct attributions *all,
				      const GArray *counts)
{
	g_autoptr(GArray) handovers = g_array_new(FALSE, FALSE, sizeof(struct path_count));
	struct critical_path *path = g_new0(struct critical_path, 1);

	path->shares = path_shares_new();
	for (unsigned int i = 0; i < counts->len; i++) {
		const struct path_count *count = &g_array_index(counts, struct path_count, i);
		struct stack waiter = stack_index_list(profile->stacks, count->waiter);

		if (waiter.wait == COZ_WAIT_CPU && !count->node)
			add_queueing(path, attributions_at(all, waiter.entries[0].target), count->ns);
		else if (count->waiter && waiter.wait != COZ_WAIT_CPU)
			g_array_append_val(handovers, *count);
		else if (count->node && !count->waiter && !count->releaser)
			add_time(path, profile, all, count);
	}
	if (path->ns <= 0) {
		critical_path_free(path);
		return NULL;
	}
	for (enum path_part part = 0; part < NR_PATH_PARTS; part++)
		path->parts[part] /= path->ns;
	path->queued_share = fmin(path->queued_share / path->ns, 1);
	path->leaders = path_shares_leaders(path->shares, all, path->ns);
	path->locks = path_locks_find(profile, all, (const void *)handovers->data, handovers->len,
				      path->ns);
	return path;
}

void critical_paths_find(const struct profile *profile, const struct attributions *all,
			 struct critical_path **paths)
{
	const struct paths *recorded = call_tree_paths(profile->tree);
	const struct path_count *counts = paths_counts(recorded);
	g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (uint32_t i = 0; i < paths_size(recorded); i++)
		g_ptr_array_add(own, g_array_new(FALSE, FALSE, sizeof(struct path_count)));
	for (uint32_t i = 0; i < paths_nr_counts(recorded); i++)
		g_array_append_val(own->pdata[counts[i].path], counts[i]);
	for (uint32_t i = 0; i < paths_size(recorded); i++) {
		struct path path = paths_at(recorded, i);
		unsigned int point;

		if (g_ptr_array_find_with_equal_func(profile->points, path.point, g_str_equal,
						     &point))
			paths[point * NR_PATH_KINDS + path.kind] =
				path_new(profile, all, own->pdata[i]);
	}
}

void critical_path_free(struct critical_path *path)
{
	if (!path)
		return;
	g_clear_pointer(&path->locks, g_array_unref);
	g_clear_pointer(&path->leaders, g_array_unref);
	path_shares_free(path->shares);
	g_free(path);
}

double critical_path_share(const struct critical_path *path, const struct attribution *code)
{
	return path ? fmin(path_shares_ns(path->shares, code) / path->ns, 1) : NAN;
}

GArray *critical_path_targets(const struct critical_path *path, const struct attributions *all)
{
	g_autoptr(GArray) sorted = path_shares_sorted(path->shares, path->ns);
	GArray *targets = g_array_copy(path->leaders);

	for (unsigned int i = 0; i < sorted->len; i++) {
		struct path_share row = path_share_at(sorted, i);

		if (row.code->in_scope && !path_may_lead(row.code))
			g_array_append_val(targets, row);
	}
	for (uint32_t i = 0; i < attributions_size(all); i++) {
		struct path_share row = { attributions_at(all, i), 0 };

		if (row.code->in_scope && critical_path_share(path, row.code) <= 0)
			g_array_append_val(targets, row);
	}
	return targets;
}
