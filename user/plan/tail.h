/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A latency point's long requests. Where they are few and yet hold much of the time, a window's mean
 * depends on how many it happens to hold. So it runs from the end of one to the end of another, and
 * holds whole cycles of long and short requests.
 */
#ifndef PLAN_TAIL_H
#define PLAN_TAIL_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
struct tail {
	struct coz_spans read[COZ_LATENCY_OCTAVES];	/* the module's last figures */
	double counts[COZ_LATENCY_OCTAVES];		/* these three fade with age */
	double ns[COZ_LATENCY_OCTAVES];
	double watched_ns;
	double quiet_ns;	/* since a long request was last heard of */
	double mean_ns;		/* of the last window's requests */
	uint64_t threads;
	bool overlaps;		/* requests have been in flight at the edge of a window */
};

/* What windows have to allow for. */
struct tail_shape {
	struct coz_edge_rule rule;	/* all zeros unless long requests are to be the edges */
	double cycle_ns;		/* with a rule: in which each busy thread has a long one */
	double period_ns;		/* with a rule: from any request to the next */
	double settling_ns;		/* until those from before an experiment have ended */
};

void tail_pass_time(struct tail *tail, uint64_t elapsed_ns);

/*
 * After each window. False if it was planned without regard to the long requests that it holds: it
 * then lacks the short ones that go with them.
 */
bool tail_note_window(struct tail *tail, const struct coz_latency *figures, bool closed);

struct tail_shape tail_shape(const struct tail *tail);

#endif
