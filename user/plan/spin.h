/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a line that waits from one that works. Work takes the same CPU time per visit whatever is
 * paused. A line that spins until others are done spins through their pauses too, so at speedup s
 * its time per visit grows by 1 / (1 - s). So does that of an endless background loop.
 */
#ifndef PLAN_SPIN_H
#define PLAN_SPIN_H

#include <stdbool.h>
#include <stdint.h>

/* The highest speedup, in percent, for a line that waits. */
#define SPIN_MAX_SPEEDUP 25

/* One experiment on a line, with the visits of one point. */
struct spin_window {
	unsigned int speedup;	/* percent */
	bool overdue;		/* it met its deadline */
	uint64_t real_ns;
	uint64_t selected_ns;
	uint64_t selected_samples;
	uint64_t visits;
};

/* The evidence on one line. Starts zeroed. */
struct spin {
	uint64_t control_ns;	/* sums over its experiments at little or no speedup */
	uint64_t control_samples;
	uint64_t control_visits;
	unsigned int control_requests;
	int score;
	bool waiting;
};

/* True once: when @window settles that the line is waiting. */
bool spin_observe(struct spin *spin, const struct spin_window *window);

/* Whether @window looks so like a wait that the line should get a baseline to judge it by. */
bool spin_needs_control(struct spin *spin, const struct spin_window *window);

#endif
