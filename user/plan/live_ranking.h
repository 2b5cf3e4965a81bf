/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the candidates stand so far. The results go through the report's own analysis, so the planner
 * works on the very ranking that the user will see.
 */
#ifndef PLAN_LIVE_RANKING_H
#define PLAN_LIVE_RANKING_H

#include "plan/candidates.h"
#include "plan/choice.h"
#include "profile/profile.h"

/* Its profile counts samples of this length. */
#define RANKING_SAMPLE_NS	1e6

/* Sums over the windows that a latency point has paced. */
struct flight {
	double flight_ns;
	double virtual_ns;
};

struct live_ranking {
	struct candidates *candidates;
	struct profile *profile;
	struct candidate *leader;
	unsigned int next_refresh;
	double samples;			/* on a CPU, in windows */
	uint64_t paced[COZ_MAX_POINTS];	/* windows, by their window point */
	struct flight flights[COZ_MAX_POINTS];
	const struct flight *followed;	/* NULL while they follow throughput */

	/* The trial that runs. */
	double window_share;
	double samples_before;

	/* Sums over all results. */
	double virtual_ns;
	double selected_ns;
	double selected_samples;
};

/* It keeps the results in @candidates, which must outlive it. */
struct live_ranking *live_ranking_new(struct candidates *candidates);
void live_ranking_free(struct live_ranking *ranking);

void live_ranking_note_sample(struct live_ranking *ranking, uint32_t node);
void live_ranking_note_wait(struct live_ranking *ranking, uint32_t node, uint64_t samples);
void live_ranking_note_start(struct live_ranking *ranking, const struct choice *choice);
void live_ranking_note_result(struct live_ranking *ranking, const struct choice *choice,
			      const struct outcome *outcome);

#endif
