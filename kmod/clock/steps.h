/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When the CPUs of an experiment in lockstep are all sampled. Each works the times out by itself.
 *
 * Pure arithmetic: this also compiles in user space.
 */
#ifndef COZ_STEPS_H
#define COZ_STEPS_H

#include <coz_abi.h>

#include "clock/arithmetic.h"

#define COZ_MIN_STEP_NS	50000
#define COZ_MAX_STEP_NS	1000000

struct coz_steps {
	u32 period_ns;		/* the mean; 0 for an experiment that is not in lockstep */
	u32 hold_ns;		/* by then every CPU has looked at its thread */
	u32 entry_ns;		/* from an interrupt to its handler, taken to be alike on all CPUs */
};

/* Keeps the typical time in *@cost_ns, which starts at 0. A stall moves it only a little. */
static inline void coz_steps_note_cost(u32 *cost_ns, u64 ns)
{
	u32 usual_ns = *cost_ns;

	ns = min_t(u64, ns, usual_ns ? 2 * usual_ns : COZ_MAX_STEP_NS);
	WRITE_ONCE(*cost_ns, min_t(u64, usual_ns ? (7ULL * usual_ns + ns) / 8 : ns, COZ_MAX_STEP_NS));
}

/* @cost_ns is how long a CPU takes to look, from when its timer is due. */
static inline struct coz_steps coz_steps_plan(u32 cost_ns, u32 entry_ns)
{
	u32 hold_ns = min_t(u32, cost_ns + cost_ns / 2, COZ_MAX_STEP_NS / COZ_STEP_PARTS);

	return (struct coz_steps){
		.period_ns = max_t(u32, hold_ns * COZ_STEP_PARTS, COZ_MIN_STEP_NS),
		.hold_ns = hold_ns,
		.entry_ns = min_t(u32, entry_ns, hold_ns / 2),
	};
}

/* The first step after @time. The gaps vary, or they could fall in step with the program. */
static inline u64 coz_steps_next(u32 period_ns, u64 time)
{
	for (u64 number = div64_u64(time, period_ns);; number++) {
		u64 mixed = hash_64(number, 32);
		u64 due = number * period_ns + (hash_64(mixed * mixed, 16) * (u64)period_ns >> 17);

		if (due > time)
			return due;
	}
}

#endif
