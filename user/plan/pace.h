/* SPDX-License-Identifier: GPL-2.0 */
/* How long an experiment should be, and which point times it, judged from recent visits. */
#ifndef PLAN_PACE_H
#define PLAN_PACE_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "model/rhythm.h"

/* A window with fewer visits of its window point says too little to be kept. */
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
	bool reached;
};

/* Starts zeroed. */
struct pace {
	struct point_rate points[COZ_MAX_POINTS];
	double stretch;		/* extra length, as a multiple, after windows that did not close */
	struct rhythm rhythm;
	uint64_t now;
};

/* @point had @visits in the last @elapsed_ns. */
void pace_observe(struct pace *pace, uint32_t point, uint64_t visits, uint64_t elapsed_ns);

/* Whether any point is being visited. */
bool pace_ready(const struct pace *pace);

/*
 * Sets the window point and the times of @experiment, or returns false if not pace_ready().
 * @maturity runs from 0, a short window to screen a target with, to PACE_MATURE.
 */
bool pace_choose(const struct pace *pace, double maturity, struct coz_experiment *experiment);

/* Roughly what part of an experiment is its window, and not its warm-up. */
double pace_window_share(double maturity);

/* Whether waiting for @window_point holds up another point that is visited often enough. */
bool pace_stalled(const struct pace *pace, uint32_t window_point);

/* An experiment's window closed, or else met its deadline. */
void pace_note_window(struct pace *pace, bool closed);

#endif
