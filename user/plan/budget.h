/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bounds the time that the target loses in any 10 s. An experiment may begin only if its worst
 * case fits beside what the last 10 s really cost. It also waits until earlier costs have been
 * paid off at the bound's own rate, so that they are spread over the 10 s.
 */
#ifndef PLAN_BUDGET_H
#define PLAN_BUDGET_H

#include "plan/pace.h"

#define BUDGET_SPAN_NS	(10 * NS_PER_SECOND)
#define BUDGET_SLOT_NS	(100 * NS_PER_MS)
#define BUDGET_SLOTS	(BUDGET_SPAN_NS / BUDGET_SLOT_NS + 1)
#define BUDGET_STEP	(COZ_SPEEDUP_SCALE / 20)

/* Time that the target has lost. */
struct budget_cost {
	uint64_t passing_ns;
	uint64_t standing_ns;	/* it will be lost again, however long experiments wait */
};

/* Times count from the start of the run. */
struct budget {
	uint64_t limit_ns;
	uint64_t now;
	double debt_ns;
	struct budget_cost slots[BUDGET_SLOTS];

	/* Set by the caller. */
	double overhead;	/* the share of the time that is lost while the session is awake */
	uint64_t waking_ns;	/* what ending the present rest will cost */
	uint64_t rest_until;
};

/* Work may take @percent longer than it does when left alone. */
void budget_init(struct budget *budget, double percent);

/* Moves on to @now, and charges time that was lost up to then. */
void budget_charge(struct budget *budget, uint64_t now, struct budget_cost cost);

/* Time that was lost before the run takes up room, but need not be paid off first. */
void budget_charge_earlier(struct budget *budget, uint64_t lost_ns);

/* The share of the time that may be lost. */
double budget_rate(const struct budget *budget);

/* What may yet be lost, from now on. */
uint64_t budget_room(const struct budget *budget);

/* Whether earlier costs are paid off, and any rest has been long enough. */
bool budget_is_due(const struct budget *budget);

/* The share of the time that its steps hold the members up for, whatever its speedup. */
double budget_step_share(const struct coz_experiment *experiment);

/* The largest share of the time that can be lost during @experiment. */
double budget_worst_share(const struct budget *budget, const struct coz_experiment *experiment);

/* The room that @experiment needs. One that overruns may have to be given up. */
uint64_t budget_need(const struct budget *budget, const struct coz_experiment *experiment);

/*
 * Whether @experiment needs at most @part of the room that waiting can make. To that end its
 * speedup may be lowered in steps of 5%, but not below @lowest.
 */
bool budget_fit(const struct budget *budget, struct coz_experiment *experiment, uint32_t lowest,
		double part);

bool budget_admits(const struct budget *budget, uint64_t need_ns);

#endif
