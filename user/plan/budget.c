// SPDX-License-Identifier: GPL-2.0
#include "plan/budget.h"

#include <glib.h>

#define SPEEDUP_STEP	(COZ_SPEEDUP_SCALE / 20)
/* A deadline nearer than this many times the window's length would seldom let it close. */
#define LEAST_LEEWAY	2

void budget_init(struct budget *budget, double percent)
{
	*budget = (struct budget){
		.limit_ns = (uint64_t)(BUDGET_SPAN_NS * percent / (100 + percent)),
	};
}

void budget_charge(struct budget *budget, uint64_t now, uint64_t paused_ns, uint64_t probe_ns)
{
	uint64_t last = budget->now / BUDGET_SLOT_NS, current = now / BUDGET_SLOT_NS;

	for (uint64_t slot = last + 1; slot <= MIN(current, last + BUDGET_SLOTS); slot++)
		budget->slots[slot % BUDGET_SLOTS] = (struct budget_slot){ 0 };
	budget->slots[current % BUDGET_SLOTS].paused_ns += paused_ns;
	budget->slots[current % BUDGET_SLOTS].probe_ns += probe_ns;
	budget->now = now;
}

static struct budget_slot spent(const struct budget *budget)
{
	struct budget_slot sum = { 0 };

	for (size_t i = 0; i < BUDGET_SLOTS; i++) {
		sum.paused_ns += budget->slots[i].paused_ns;
		sum.probe_ns += budget->slots[i].probe_ns;
	}
	return sum;
}

double budget_probe_share(const struct budget *budget)
{
	return (double)spent(budget).probe_ns / (double)CLAMP(budget->now, 1, BUDGET_SPAN_NS);
}

uint64_t budget_capacity(const struct budget *budget)
{
	uint64_t reserved_ns = (uint64_t)(budget_probe_share(budget) * BUDGET_SPAN_NS);

	return budget->limit_ns - MIN(reserved_ns, budget->limit_ns);
}

uint64_t budget_worst_case(const struct coz_experiment *experiment)
{
	return experiment->deadline_ns * experiment->speedup / COZ_SPEEDUP_SCALE;
}

bool budget_admits(const struct budget *budget, uint64_t worst_ns)
{
	return !worst_ns || spent(budget).paused_ns + worst_ns <= budget_capacity(budget);
}

static bool fit_within(uint64_t room_ns, struct coz_experiment *experiment, bool may_lower)
{
	uint64_t least_ns = LEAST_LEEWAY * (experiment->warmup_ns + experiment->length_ns);
	uint64_t speedup = experiment->speedup, highest;

	if (budget_worst_case(experiment) <= room_ns)
		return true;
	highest = room_ns * COZ_SPEEDUP_SCALE / CLAMP(least_ns, 1, experiment->deadline_ns);
	if (speedup > highest)
		speedup = may_lower ? highest - highest % SPEEDUP_STEP : 0;
	if (!speedup)
		return false;
	experiment->speedup = (uint32_t)speedup;
	experiment->deadline_ns = MIN(experiment->deadline_ns,
				      room_ns * COZ_SPEEDUP_SCALE / speedup);
	return true;
}

bool budget_fit(const struct budget *budget, struct coz_experiment *experiment, bool may_lower)
{
	uint64_t capacity_ns = budget_capacity(budget);

	/* One that needs all of the capacity has to wait for 10 s without any pause. */
	return fit_within(capacity_ns / 2, experiment, may_lower) ||
	       fit_within(capacity_ns, experiment, may_lower);
}
