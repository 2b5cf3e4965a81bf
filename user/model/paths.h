/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The critical paths of a call tree: how much of the time that a progress point waited for was in
 * each of its stacks. All is numbered in the order in which it came, and stays.
 */
#ifndef MODEL_PATHS_H
#define MODEL_PATHS_H

#include <stdint.h>

enum path_kind {
	PATH_THROUGHPUT,	/* what the visits waited for */
	PATH_REQUESTS,		/* what a latency point's requests did */
	PATH_SLOWEST,		/* the slowest 1% of those */
	NR_PATH_KINDS
};

struct path {
	const char *point;
	enum path_kind kind;
};

/*
 * @node, @waiter and @releaser are stacks, or CALL_TREE_ROOT for none. A count is one of these:
 *
 *   only @node    Time of the path. These add up to all of it. A wait's stack ends in a TARGET_WAIT.
 *   no @node      The part of that time in which a thread on the path was held up at @waiter, until
 *                 a member let it go on at @releaser, which may not be known. @waiter ends in
 *                 wait:thread, or in wait:cpu if it queued for the CPU that the path was on.
 *   both          What the path ran meanwhile. These are estimates, so use only their proportions.
 */
struct path_count {
	uint32_t path;
	uint32_t node;
	uint32_t waiter;
	uint32_t releaser;
	uint64_t ns;
};

struct paths;

struct paths *paths_new(void);
void paths_free(struct paths *paths);

/* The number of the path, which is added if it is new. */
uint32_t paths_add(struct paths *paths, struct path path);

/* Adds to the count that has the same numbers. */
void paths_add_count(struct paths *paths, struct path_count count);

uint32_t paths_size(const struct paths *paths);
struct path paths_at(const struct paths *paths, uint32_t number);

/* An array that moves as it grows. */
const struct path_count *paths_counts(const struct paths *paths);
uint32_t paths_nr_counts(const struct paths *paths);

#endif
