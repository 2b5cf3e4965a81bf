/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The locks, pools and other hand-overs between threads that a critical path goes through. Stacks
 * don't tell which lock a thread waits for, so places that wake one another are taken to share one.
 */
#ifndef ANALYSIS_PATH_LOCKS_H
#define ANALYSIS_PATH_LOCKS_H

#include "analysis/path_shares.h"
#include "analysis/path_sites.h"

struct path_lock {
	enum lock_kind kind;
	double share;			/* of the path */
	struct path_site waited;	/* the chief places */
	struct path_site released;

	/* Each of struct path_share, as shares of the lock's time, the largest few. */
	GArray *callers;		/* the functions from which it is waited for */
	GArray *under;			/* the code that ran meanwhile */
};

/*
 * A new array of struct path_lock, from the @nr_counts of one path in which a thread waits for
 * another. Those that are surely locks or semaphores come first, and then the largest.
 */
GArray *path_locks_find(const struct profile *profile, const struct attributions *all,
			const struct path_count *counts, size_t nr_counts, double path_ns);

#endif
