/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a line that waits from one that works. Work takes the same CPU time per visit whatever is
 * paused. A line that spins until others are done spins through their pauses too, so at speedup s
 * its time per visit grows by 1 / (1 - s). So does that of an endless background loop.
 *
 * So, nearly, does that of a worker that makes few of the visits, since its pauses hold back all the
 * others. Only the critical path tells it from a wait.
 */
#ifndef PLAN_SPIN_H
#define PLAN_SPIN_H

#include <stdbool.h>
#include <stdint.h>

#include "plan/path_clues.h"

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
	unsigned int windows;
	int score;
	bool waiting;
};

/* True once: when @window settles that the line is waiting. */
bool spin_observe(struct spin *spin, const struct spin_window *window);

/* Whether work in @role grows as a wait does, so that growth shows nothing. */
bool spin_is_mimicked(struct path_role role);

/* Takes back what spin_observe() has just settled. */
void spin_acquit(struct spin *spin);

/* Whether @window looks so like a wait that the line should get a baseline to judge it by. */
bool spin_needs_control(struct spin *spin, const struct spin_window *window);

#endif
