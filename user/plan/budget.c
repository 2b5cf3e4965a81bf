// SPDX-License-Identifier: GPL-2.0
#include "plan/budget.h"

#include <glib.h>

/* Time in which nothing was lost is saved up for this long. */
#define SAVING_NS	(500.0 * NS_PER_MS)

/* A window seldom takes more than this many times its expected length. */
#define LEEWAY		1.25
#define STEEP_LEEWAY	2.0
#define STEEP_SPEEDUP	(COZ_SPEEDUP_SCALE * 4 / 5)

/* A step's pause ends after its hold. */
#define STEP_LEEWAY	2.0

double budget_rate(const struct budget *budget)
{
	return (double)budget->limit_ns / BUDGET_SPAN_NS;
}

void budget_init(struct budget *budget, double percent)
{
	*budget = (struct budget){
		.limit_ns = (uint64_t)(BUDGET_SPAN_NS * percent / (100 + percent)),
	};
	budget->debt_ns = -SAVING_NS * budget_rate(budget);
}

void budget_charge(struct budget *budget, uint64_t now, struct budget_cost cost)
{
	uint64_t last = budget->now / BUDGET_SLOT_NS, current = now / BUDGET_SLOT_NS;
	double rate = budget_rate(budget);
	double debt_ns = budget->debt_ns + (double)(cost.passing_ns + cost.standing_ns) -
			 rate * (double)(now - budget->now);

	for (uint64_t slot = last + 1; slot <= MIN(current, last + BUDGET_SLOTS); slot++)
		budget->slots[slot % BUDGET_SLOTS] = (struct budget_cost){ 0 };
	budget->slots[current % BUDGET_SLOTS].passing_ns += cost.passing_ns;
	budget->slots[current % BUDGET_SLOTS].standing_ns += cost.standing_ns;
	budget->debt_ns = CLAMP(debt_ns, -SAVING_NS * rate, (double)budget->limit_ns);
	budget->now = now;
}

void budget_charge_earlier(struct budget *budget, uint64_t lost_ns)
{
	budget->slots[budget->now / BUDGET_SLOT_NS % BUDGET_SLOTS].passing_ns += lost_ns;
}

static struct budget_cost spent(const struct budget *budget)
{
	struct budget_cost sum = { 0 };

	for (size_t i = 0; i < BUDGET_SLOTS; i++) {
		sum.passing_ns += budget->slots[i].passing_ns;
		sum.standing_ns += budget->slots[i].standing_ns;
	}
	return sum;
}

static uint64_t left_after(const struct budget *budget, uint64_t spent_ns)
{
	return budget->limit_ns - MIN(spent_ns + budget->waking_ns, budget->limit_ns);
}

uint64_t budget_room(const struct budget *budget)
{
	struct budget_cost sum = spent(budget);

	return left_after(budget, sum.passing_ns + sum.standing_ns);
}

bool budget_is_due(const struct budget *budget)
{
	return budget->debt_ns <= 0 && budget->now >= budget->rest_until;
}

double budget_step_share(const struct coz_experiment *experiment)
{
	return experiment->flags & COZ_EXPERIMENT_LOCKSTEP ? STEP_LEEWAY / COZ_STEP_PARTS : 0;
}

/* Pauses hold nobody back for more than the speedup's share of the time. */
double budget_worst_share(const struct budget *budget, const struct coz_experiment *experiment)
{
	return MIN(budget->overhead + budget_step_share(experiment) +
		   (double)experiment->speedup / COZ_SPEEDUP_SCALE, 1);
}

uint64_t budget_need(const struct budget *budget, const struct coz_experiment *experiment)
{
	double leeway = experiment->speedup > STEEP_SPEEDUP ? STEEP_LEEWAY : LEEWAY;
	double length_ns = leeway * (double)experiment->deadline_ns / PACE_DEADLINE_FACTOR;

	return (uint64_t)(budget_worst_share(budget, experiment) * MIN(length_ns, BUDGET_SPAN_NS));
}

bool budget_fit(const struct budget *budget, struct coz_experiment *experiment, uint32_t lowest,
		double part)
{
	double room_ns = part * (double)left_after(budget, spent(budget).standing_ns);
	struct coz_experiment lowered = *experiment;

	while ((double)budget_need(budget, &lowered) > room_ns) {
		if (lowered.speedup < lowest + BUDGET_STEP)
			return false;
		lowered.speedup -= BUDGET_STEP;
	}
	*experiment = lowered;
	return true;
}

bool budget_admits(const struct budget *budget, uint64_t need_ns)
{
	return need_ns < budget_room(budget);
}
