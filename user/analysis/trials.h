/* SPDX-License-Identifier: GPL-2.0 */
/* For one point and measure, sets each experiment against the baselines around it. */
#ifndef ANALYSIS_TRIALS_H
#define ANALYSIS_TRIALS_H

#include "analysis/measure.h"
#include "analysis/phases.h"

/*
 * An experiment with a speedup above 0. Times are nanoseconds. For latency a visit is a request,
 * and the time that visits take is their time in flight, so that a period is a mean latency.
 */
struct trial {
	uint32_t target;
	uint32_t speedup;
	uint32_t experiment;	/* its index in the profile */
	bool is_superseded;	/* a short window, at a speedup that has mature ones */
	double measured;	/* the virtual time that its visits took */
	double expected;	/* the time that they take at its baselines' period */
	struct index_span baselines;
	const struct latency *window;	/* NULL for throughput */

	double real;		/* 0 unless this and the rest are known, and bound the gain */
	double paused;		/* summed over threads */
	double selected;	/* CPU time in the line */
	double samples;		/* that this rests on */
};

/* Sums over the baselines before this one, so that any span's sums are one subtraction. */
struct baseline_sums {
	double time;
	double visits;
	double elapsed;		/* for throughput, @time with the overhead */
};

/* Squared residuals, each divided by the time in which it arose, and their degrees of freedom. */
struct noise {
	double squares;
	double freedom;
};

struct trials {
	const struct profile *profile;
	enum measure measure;
	GArray *trials;			/* struct trial, by target, superseded or not, and speedup */
	GArray *sums;			/* struct baseline_sums: one per baseline, and the total */
	GPtrArray *baseline_windows;	/* struct latency, or NULL: one per baseline */
	uint32_t nr_baselines;		/* those beyond are some of these again, by stratum */
	unsigned int *own_baselines;	/* by target */
	struct phases *phases;
	struct noise baseline_noise;
	size_t unmatched;		/* experiments left out for lack of a baseline */
	size_t stalled;			/* and since the program was idle, stopped or frozen */
};

/* An experiment counts for the target that @groups maps its own to. */
void trials_collect(struct trials *trials, const struct profile *profile, const uint32_t *groups,
		    uint32_t point, enum measure measure);
void trials_clear(struct trials *trials);

/* These move @span on to the trials of the next target, or speedup; false after the last. */
bool trials_next_target(const struct trials *trials, struct index_span *span);
bool trials_next_speedup(const struct trials *trials, struct index_span line, struct index_span *span);

/* Those of a target's trials that are not superseded. There are always some. */
struct index_span trials_decisive(const struct trials *trials, struct index_span line);

struct baseline_sums trials_sum_baselines(const struct trials *trials, struct index_span span);

static inline const struct trial *trials_at(const struct trials *trials, size_t index)
{
	return &g_array_index(trials->trials, struct trial, index);
}

static inline const struct experiment *trials_experiment(const struct trials *trials, size_t index)
{
	return profile_experiment(trials->profile, trials_at(trials, index)->experiment);
}

static inline double trial_speedup(const struct trial *trial)
{
	return (double)trial->speedup / PROFILE_SPEEDUP_SCALE;
}

static inline size_t trials_count_baselines(const struct trials *trials)
{
	return trials->nr_baselines;
}

#endif
