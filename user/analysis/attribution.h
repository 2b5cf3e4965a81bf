/* SPDX-License-Identifier: GPL-2.0 */
/* What a profile's samples and stacks say of its targets, with no experiment. */
#ifndef ANALYSIS_ATTRIBUTION_H
#define ANALYSIS_ATTRIBUTION_H

#include "profile/profile.h"

/* Kernel code, and its share of the CPU time that was sampled. */
struct kernel_part {
	const struct target *target;
	double share;
};

struct attribution {
	const struct target *target;
	const struct target *function;	/* that a line is in, or NULL */
	double sample_share;		/* of the samples charged; NAN if the profile counts none */

	/* Of the CPU time that was sampled in the runs of its binary; NAN without stacks. */
	double self_share;
	double total_share;
	double kernel_share;		/* part of the total */
	GArray *kernel_functions;	/* struct kernel_part, the hottest few; NULL for none */

	/* Its own time is on a CPU, which is COZ_WAIT_NONE here, or in waits that are part of it. */
	double total_ns;
	double wait_ns[COZ_NR_WAITS];	/* the other waits too */

	bool in_scope;
	bool is_tried;
	bool is_specific;		/* it is no loop and no wrapper */
	bool may_lead;			/* it is that, or the user named all targets */
	bool is_waiting;		/* for every point */
	struct point_set waits_for;	/* see attribution_is_waiting() */
	GPtrArray *same;		/* struct attribution with the same samples; NULL for none */
	const struct attribution *same_as;	/* the one that has this among those, or NULL */
};

/* The kernel's part in all runs. Each array is of struct kernel_part, the hottest few. */
struct kernel_use {
	double share;			/* NAN without stacks */
	double softirq_share;
	GArray *syscalls;
	GArray *functions;
};

struct attributions;

struct attributions *attributions_new(const struct profile *profile);
void attributions_free(struct attributions *all);

/*
 * By the profile's numbers: the first of the targets that have the same samples. Their experiments
 * are all one another's.
 */
const uint32_t *attributions_groups(const struct attributions *all);

/* Of the most specific target with the samples of the profile's @target. */
const struct attribution *attributions_of(const struct attributions *all, uint32_t target);

/* By the numbers of the profile's stack index. */
uint32_t attributions_size(const struct attributions *all);
const struct attribution *attributions_at(const struct attributions *all, uint32_t number);

/* The next costs a pass over the stacks, so a search for a headline asks it of no more parts. */
#define ATTRIBUTION_MAX_PARTS 16

/* Whether nearly all the time of @part is in @whole, and beneath it. */
bool attributions_contain(const struct attributions *all, const struct attribution *whole,
			  const struct attribution *part);

/* The line of @function that @code is, or is the same as; or NULL. */
const struct attribution *attribution_within(const struct attribution *code,
					     const struct target *function);

/*
 * Whether @code is a spin-wait, or is mostly in one, as @point sees it: a run found so, and no other
 * run has measured it for that point.
 */
static inline bool attribution_is_waiting(const struct attribution *code, uint32_t point)
{
	return point_set_has(&code->waits_for, point);
}

/* The part of @code's own time that is in @wait; NAN if it has none. */
double attribution_time_in(const struct attribution *code, enum coz_wait wait);

/* Whether the user named what every run tried. */
bool attributions_are_guided(const struct attributions *all);

const struct kernel_use *attributions_kernel(const struct attributions *all);

#endif
