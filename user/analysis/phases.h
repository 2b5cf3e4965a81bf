/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is tried only while it runs, so its experiments speak for that part of the run alone.
 * Its samples in them, against all its samples in the run, tell how large that part is.
 */
#ifndef ANALYSIS_PHASES_H
#define ANALYSIS_PHASES_H

#include "analysis/estimate.h"
#include "profile/profile.h"

struct phases;

/* @groups maps the profile's targets to those by which they are known here, and is borrowed. */
struct phases *phases_new(const struct profile *profile, const uint32_t *groups);
void phases_free(struct phases *phases);

/* Each experiment of a run, with the time that its work takes with no pauses; then the run. */
void phases_add_experiment(struct phases *phases, const struct experiment *experiment,
			   double unpaused_ns);
void phases_end_run(struct phases *phases, const struct run *run);

/*
 * The factor from the gain of @target in its experiments to its gain over the whole. It is at most
 * 1, unless they had too few of its long waits. Its interval is a point, unless a run without stacks
 * can't tell a phase from a caller.
 */
struct estimate phases_share(const struct phases *phases, uint32_t target);

/* Whether nearly all of its time came between its experiments. */
bool phases_missed(const struct phases *phases, uint32_t target);

#endif
