/* SPDX-License-Identifier: GPL-2.0 */
/* How long an experiment should be, and which point times it, judged from recent visits. */
#ifndef PLAN_PACE_H
#define PLAN_PACE_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "model/rhythm.h"
#include "plan/tail.h"

/* A window has this many visits of its window point, unless they would take too long. */
#define PACE_MIN_VISITS	5

#define PACE_MIN_LENGTH_NS (50 * NS_PER_MS)

/* A deadline is this many times the expected length, since pauses slow the real rate down. */
#define PACE_DEADLINE_FACTOR 5

/* A window long enough for queues to settle, and for the clocks to learn many threads. */
#define PACE_MATURE	1.0

/* A moving average: both sums fade with age. */
struct point_rate {
	double visits;
	double ns;
	uint64_t quiet_ns;	/* since the last visit */
	double last_gap_ns;	/* between visits, as far as readings tell */
	double long_gap_ns;	/* the longest of the last few */
	double stall_ns;	/* the longest of the last minute */
	double stall_age_ns;
	bool reached;
	bool stalls_in_requests;
	struct tail tail;
};

/* Starts zeroed. */
struct pace {
	struct point_rate points[COZ_MAX_POINTS];
	double stretch;		/* extra length, as a multiple, after windows that did not close */
	double phase;		/* of a rare point's period, at which to choose the next target */
	struct rhythm rhythm;
	uint64_t now;
};

/* @point had @visits in the last @elapsed_ns. */
void pace_observe(struct pace *pace, uint32_t point, uint64_t visits, uint64_t elapsed_ns);

/* Whether any point is being visited. */
bool pace_ready(const struct pace *pace);

/*
 * The planner tries only code that has just run. So between rare visits it is asked at another
 * moment each time, or it would see only the code that comes last.
 */
bool pace_choice_is_due(const struct pace *pace);

/*
 * Sets the window point and the times of @experiment, or returns false if not pace_ready().
 * @maturity runs from 0, a short window to screen a target with, to PACE_MATURE. The deadline may
 * be more than the module takes at once.
 */
bool pace_choose(const struct pace *pace, double maturity, struct coz_experiment *experiment);

/* Which visits of @window_point may be the edges of that window. */
struct coz_edge_rule pace_edge_rule(const struct pace *pace, uint32_t window_point);

/* Roughly what part of an experiment is its window, and not its warm-up. */
double pace_window_share(double maturity);

/* Whether waiting for @window_point holds up another point that is visited often enough. */
bool pace_stalled(const struct pace *pace, uint32_t window_point);

/* An experiment's window closed, or else met its deadline. */
void pace_note_window(struct pace *pace, bool closed);

/*
 * After every window: whether it closed, and holds a fair sample of the work. @latency is the
 * window point's, or NULL.
 */
bool pace_weigh_window(struct pace *pace, const struct coz_experiment *experiment,
		       const struct coz_result *result, const struct coz_latency *latency);

#endif
