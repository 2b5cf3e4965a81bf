/* SPDX-License-Identifier: GPL-2.0 */
/* An experiment as the planner sees it: what to try, and what came of it. */
#ifndef PLAN_CHOICE_H
#define PLAN_CHOICE_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/target.h"
#include "model/wait.h"

/* Percent. The report's gain is that at the first, and the second is the far end of its curve. */
#define CHOICE_SHOWN_SPEEDUP	50
#define CHOICE_FAR_SPEEDUP	90

struct choice {
	const struct target *target;
	bool is_leaf;		/* most of its time is its own, and so no other target's */
	bool in_lockstep;	/* if it can be; the scheduler decides that */
	unsigned int speedup;	/* percent */
	double maturity;	/* how long it should be, for pace_choose() */
};

static inline bool choice_is_more_cpus(const struct choice *choice)
{
	return choice->target && choice->target->kind == TARGET_WAIT &&
	       wait_named(choice->target->name) == COZ_WAIT_CPU;
}

/* What a trial's window measured. */
struct outcome {
	int64_t virtual_ns;
	uint64_t real_ns;
	uint64_t paused_ns;	/* summed over threads */
	uint64_t selected_ns;
	uint64_t waited_ns;
	uint64_t throttled_ns;
	uint64_t overhead_ns;
	bool in_lockstep;
	uint32_t window_point;
	const __u64 *visits;	/* COZ_MAX_POINTS of them */
	const struct coz_latency *latency;	/* the window point's, or NULL */
};

#endif
