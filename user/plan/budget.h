/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bounds the time that the target loses in any 10 s. An experiment may begin only if its worst
 * case fits beside what the last 10 s really cost, and beside what the probes will go on costing.
 */
#ifndef PLAN_BUDGET_H
#define PLAN_BUDGET_H

#include "plan/pace.h"

#define BUDGET_SPAN_NS	(10 * NS_PER_SECOND)
#define BUDGET_SLOT_NS	(100 * NS_PER_MS)
#define BUDGET_SLOTS	(BUDGET_SPAN_NS / BUDGET_SLOT_NS + 1)

struct budget_slot {
	uint64_t paused_ns;
	uint64_t probe_ns;
};

/* Times count from the start of the run. */
struct budget {
	uint64_t limit_ns;
	uint64_t now;
	struct budget_slot slots[BUDGET_SLOTS];
};

/* Work may take @percent longer than it does when left alone. */
void budget_init(struct budget *budget, double percent);

/* Moves on to @now, and charges time that was lost up to then. */
void budget_charge(struct budget *budget, uint64_t now, uint64_t paused_ns, uint64_t probe_ns);

/* The share of the time that probes have lately cost. */
double budget_probe_share(const struct budget *budget);

/* What the probes leave for pauses in 10 s. */
uint64_t budget_capacity(const struct budget *budget);

/* The most that @experiment can cost: nobody is held back for more than its speedup of the time. */
uint64_t budget_worst_case(const struct coz_experiment *experiment);

bool budget_admits(const struct budget *budget, uint64_t worst_ns);

/*
 * Brings @experiment's deadline forward, and if @may_lower its speedup down in steps of 5%, until
 * enough rest would admit it. False if that can't be done.
 */
bool budget_fit(const struct budget *budget, struct coz_experiment *experiment, bool may_lower);

#endif
