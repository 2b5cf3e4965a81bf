/* SPDX-License-Identifier: GPL-2.0 */
/* What a scheduler is given, and what it finds. */
#ifndef PLAN_SCHEDULER_TYPES_H
#define PLAN_SCHEDULER_TYPES_H

#include "model/call_tree.h"
#include "model/rhythm.h"
#include "plan/copies.h"
#include "plan/rests.h"
#include "plan/window.h"

struct scheduler_options {
	uint32_t seed;
	const unsigned int *speedups;	/* percent; borrowed */
	size_t nr_speedups;		/* 0: the planner's own */
	bool has_fixed_speedup;
	bool end_to_end;
	bool until_confident;
	bool no_pause;			/* no window ever begins */
	double max_slowdown;		/* percent; 0: no bound */
	struct rests_options rests;

	/* A question that changes nothing: how it stands with the binary of @target. */
	struct arrivals (*arrivals_of)(const struct target *target, void *data);
	void *data;
};

struct scheduler_finding {
	enum { FOUND_SPIN_WAIT, FOUND_RATE_LIMIT, FOUND_NO_RATE_LIMIT, FOUND_MISFIT } kind;
	const struct target *target;		/* that spins */
	uint32_t point;				/* that is rate-limited, or is not */
	struct coz_experiment experiment;	/* the first that the bound had no room for */
};

enum scheduler_conclusion {
	SCHEDULER_GOES_ON,
	SCHEDULER_SETTLED,		/* this and the next only with until_confident */
	SCHEDULER_RATE_LIMITED,
};

#endif
