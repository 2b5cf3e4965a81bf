/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Do the threads meet too often, or too quietly, for pauses at samples and wakes to keep them in
 * order? They do if they spin, or often wake or preempt one another.
 */
#ifndef PLAN_MEETINGS_H
#define PLAN_MEETINGS_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/rhythm.h"

/* Starts zeroed. The sums fade with age. */
struct meetings {
	double ns;
	double running_ns;
	double spinning_ns;
	double unpausable_ns;
	double hand_overs;
	double preemptions;
	double visits;		/* of the busiest point */
	bool has_poller;	/* code that waits, though its instructions don't show it */
	bool spin;
	bool need_lockstep;
	bool favour_lockstep;	/* it would give a surer result, but is not needed */
};

/* The session's tally went from @before to @after in @elapsed_ns. */
void meetings_observe(struct meetings *meetings, const struct coz_tally *before,
		      const struct coz_tally *after, uint64_t elapsed_ns);

/* Under a quota only CPU time counts, and their order changes that only if threads spin. */
bool meetings_matter(const struct meetings *meetings, const struct rhythm *rhythm);

#endif
