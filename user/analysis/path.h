/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the time of a progress point's critical path went. A target's share of it is a first
 * estimate of its slope, and needs no experiment.
 */
#ifndef ANALYSIS_PATH_H
#define ANALYSIS_PATH_H

#include "analysis/measure.h"
#include "analysis/path_locks.h"

enum path_part {
	PART_PROGRAM,		/* on a CPU, in a binary in scope */
	PART_LIBRARIES,		/* or in any other */
	PART_KERNEL,
	PART_DISK,
	PART_NETWORK,
	PART_TIMER,
	PART_CPU,
	PART_THROTTLED,
	PART_IDLE,
	PART_OTHER,
	PART_SPINNING,		/* while no other member works */
	NR_PATH_PARTS
};

struct critical_path {
	double ns;			/* above 0 */
	double parts[NR_PATH_PARTS];	/* they add up to 1 */
	double queued_share;		/* in which it ran on a CPU that its next thread queued for */
	struct path_shares *shares;
	GArray *leaders;		/* struct path_share: those that may lead, the best first */
	GArray *locks;			/* struct path_lock */
};

/* Fills @paths, which has NR_PATH_KINDS for each of @profile's points, with new ones or NULL. */
void critical_paths_find(const struct profile *profile, const struct attributions *all,
			 struct critical_path **paths);

/* Takes NULL. */
void critical_path_free(struct critical_path *path);

/* NAN if @path is NULL. */
double critical_path_share(const struct critical_path *path, const struct attribution *code);

/* A new array of struct path_share: all the code in scope, the leaders first. */
GArray *critical_path_targets(const struct critical_path *path, const struct attributions *all);

const char *path_part_name(enum path_part part);

static inline enum path_kind path_kind_of(enum measure measure)
{
	if (measure == MEASURE_THROUGHPUT)
		return PATH_THROUGHPUT;
	return measure == MEASURE_P99 ? PATH_SLOWEST : PATH_REQUESTS;
}

#endif
