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

/* A target's samples in some experiments. Each counts as it does for a slope. */
struct sightings {
	double seen;
	double waits;		/* of those */
	double due;		/* had it run at its mean rate, idle time left out */
	double idle_due;	/* the same, with it */
	double least_due;	/* these two differ from that only without stacks */
	double most_due;
	double possible;	/* as @due, had no pause ever held it up */
	double doubt;		/* the 95% margin of @due, in runs with rare long waits */
	double weights;		/* sums over time, of the weights and of their squares */
	double squares;
};

/* @groups maps the profile's targets to those by which they are known here, and is borrowed. */
struct phases *phases_new(const struct profile *profile, const uint32_t *groups);
void phases_free(struct phases *phases);

/* Each experiment of a run, with the time that its work takes with no pauses; then the run. */
void phases_add_experiment(struct phases *phases, uint32_t index, double unpaused_ns);
void phases_end_run(struct phases *phases, const struct run *run, double idle_ns);

/* Once all runs have ended: start with a target, and weigh each experiment that a gain rests on. */
struct sightings phases_start(const struct phases *phases, uint32_t target);
void phases_weigh(const struct phases *phases, uint32_t index, struct sightings *sightings);

/*
 * The factor from the gain in @part of a target's experiments to its gain over the whole run. @all
 * of them help to tell whether it has phases. It is at most 1 unless they met too few of its
 * phases or long waits.
 */
struct estimate phases_share(const struct sightings *part, const struct sightings *all);

/* Whether nearly all of its time came between those experiments. */
bool phases_missed(const struct sightings *sightings);

#endif
