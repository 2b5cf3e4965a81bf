// SPDX-License-Identifier: GPL-2.0
#include "plan/rests.h"

#include <glib.h>

#include "plan/overhead.h"

/* An overhead below this share of the bound is not worth a rest. */
#define SLIGHT_SHARE	0.25
/* The least time awake in which visits and samples tell something. */
#define LOOK_NS		(50.0 * NS_PER_MS)

/* Moving breakpoints holds up every fork on the machine, so a rest lasts many times as long. */
#define REST_FACTOR	8
#define MIN_REST_NS	(400 * NS_PER_MS)
#define MAX_REST_NS	(4 * NS_PER_SECOND)
/* A rest that costs too much for this long is a failure, and so is one that doesn't end. */
#define COSTLY_REST_NS	(2 * NS_PER_SECOND)
#define ENDLESS_REST_NS	(3 * BUDGET_SPAN_NS)

#define MIN_PATIENCE_NS	(25 * NS_PER_MS)
/* The module begins a rest by itself if a tick is late, but not by less than this. */
#define GRACE_NS	(25 * NS_PER_MS)
#define MAX_LEASE_NS	(2.0 * NS_PER_SECOND)

struct rests {
	struct budget *budget;
	struct overhead *overhead;	/* NULL without a bound, like the budget */
	bool charges_preparation;
	bool resting;
	uint32_t kept_points;
	uint64_t read_at;
	uint64_t rested_ns;		/* the module's count */
	uint64_t changed_at;
	uint64_t waking_ns;		/* how long it took to end a rest */
	uint64_t agent_ns;		/* the agent's CPU time that has been charged */
	uint64_t lost_at_rest_ns;	/* to the module, during this rest */
	uint64_t awake_ns;
	uint64_t span_ns;		/* between the last two readings */
	uint64_t awake_span_ns;		/* of that */
	uint64_t unpolled_ns;		/* the time in which counters have not been read */
};

struct rests *rests_new(struct budget *budget, const struct rests_options *options)
{
	struct rests *rests = g_new0(struct rests, 1);

	if (!budget)
		return rests;
	rests->budget = budget;
	rests->overhead = overhead_new(options->nr_cpus, options->sample_period_ns);
	rests->charges_preparation = options->charges_preparation;
	rests->resting = true;
	return rests;
}

void rests_free(struct rests *rests)
{
	overhead_free(rests->overhead);
	g_free(rests);
}

static bool overhead_is_slight(const struct budget *budget)
{
	return budget->overhead <= SLIGHT_SHARE * budget_rate(budget);
}

static void note_rest(struct rests *rests, uint64_t now)
{
	struct budget *budget = rests->budget;

	rests->resting = true;
	rests->changed_at = now;
	rests->lost_at_rest_ns = 0;
	budget->waking_ns = (uint64_t)(budget->overhead * (double)rests->waking_ns);
	budget->rest_until = now + CLAMP(REST_FACTOR * rests->waking_ns, MIN_REST_NS, MAX_REST_NS);
}

/* The agent competes with the members as far as they want the CPU that it is on. */
static uint64_t take_agent_cost(struct rests *rests, const struct cost_reading *costs)
{
	uint64_t used_ns = costs->agent_ns - rests->agent_ns;

	rests->agent_ns = costs->agent_ns;
	return (uint64_t)((double)used_ns * overhead_busy(rests->overhead, costs->agent_cpu));
}

/*
 * The first look understates that: the agent had part of the CPU, and threads that take turns on
 * two CPUs are held up all the time by a loss of either.
 */
static uint64_t take_preparation_cost(struct rests *rests, const struct cost_reading *costs)
{
	uint64_t used_ns = costs->agent_ns - rests->agent_ns;
	uint64_t cost_ns = 2 * take_agent_cost(rests, costs);

	return MIN(cost_ns, used_ns);
}

static void charge(struct rests *rests, uint64_t now, const struct cost_reading *costs)
{
	uint64_t module_ns = overhead_observe(rests->overhead, costs->cpus, rests->span_ns,
					      rests->awake_span_ns);
	/* A rest's first span has the hits that came while the breakpoints were being removed. */
	bool at_rest = rests->resting && rests->read_at > rests->changed_at;
	struct budget *budget = rests->budget;
	struct budget_cost cost = { 0 };

	budget->overhead = overhead_share(rests->overhead);
	if (at_rest)
		rests->lost_at_rest_ns += module_ns;
	if (at_rest || overhead_is_slight(budget))
		cost.standing_ns = module_ns;
	else
		cost.passing_ns = module_ns;
	/* What it used to get ready is charged once it is known how busy the CPUs are. */
	if (rests->awake_ns == rests->awake_span_ns)
		budget_charge_earlier(budget,
				      rests->awake_ns ? take_preparation_cost(rests, costs) : 0);
	else if (at_rest)
		cost.standing_ns += take_agent_cost(rests, costs);
	else
		cost.passing_ns += take_agent_cost(rests, costs);
	budget_charge(budget, now, cost);
}

static bool is_breached(const struct rests *rests, uint64_t now, struct breach *breach)
{
	uint64_t rest_ns = now - rests->changed_at;
	double share = (double)rests->lost_at_rest_ns / (double)MAX(rest_ns, 1);
	bool costly = share > budget_rate(rests->budget);

	if (!rests->resting || rest_ns < COSTLY_REST_NS)
		return false;
	*breach = (struct breach){
		.kind = costly ? BREACH_COSTLY_REST : BREACH_ENDLESS_REST,
		.rest_ns = rest_ns,
		.share = share,
		.keeps_points = rests->kept_points,
	};
	return costly || (rest_ns >= ENDLESS_REST_NS && !budget_is_due(rests->budget));
}

/* Since the last reading, the session has rested for @rested_ns. */
static void advance_clocks(struct rests *rests, uint64_t now, uint64_t rested_ns)
{
	rests->span_ns = now - rests->read_at;
	if (rests->awake_span_ns)
		rests->unpolled_ns = 0;
	rests->unpolled_ns += rests->span_ns;
	rests->awake_span_ns = rests->resting ? 0 : rests->span_ns - MIN(rested_ns, rests->span_ns);
	rests->awake_ns += rests->awake_span_ns;
}

bool rests_account(struct rests *rests, uint64_t now, const struct cost_reading *costs,
		   struct breach *breach)
{
	advance_clocks(rests, now, rests->budget ? costs->rested_ns - rests->rested_ns : 0);
	if (rests->budget) {
		rests->rested_ns = costs->rested_ns;
		charge(rests, now, costs);
		if (costs->resting && !rests->resting)
			note_rest(rests, now);
		if (is_breached(rests, now, breach))
			return false;
	}
	rests->read_at = now;
	return true;
}

uint64_t rests_counted_ns(const struct rests *rests, uint32_t point, bool has_counters)
{
	/* Counters count on through a rest, and are read when it is over. */
	if (has_counters)
		return rests->awake_span_ns ? rests->unpolled_ns : 0;
	return rests->kept_points & 1U << point ? rests->span_ns : rests->awake_span_ns;
}

/*
 * What may be lost before we look again. The other half is a margin: short spells awake understate
 * the overhead, and the module's timer may be late by an eighth.
 */
static uint64_t unwatched_room_ns(const struct budget *budget)
{
	return budget_room(budget) / 2;
}

/* How long the session may stay awake, should we be stopped or busy. */
static uint64_t lease_ns(const struct budget *budget, const struct coz_experiment *experiment)
{
	double lasts_ns = (double)unwatched_room_ns(budget);

	/* Until it has been measured, the overhead may be anything. */
	if (budget->overhead > 0)
		lasts_ns /= budget_worst_share(budget, experiment);
	return (uint64_t)CLAMP(lasts_ns, MIN_PATIENCE_NS, MAX_LEASE_NS) + GRACE_NS;
}

/* With no experiment in waiting, only a look at the members can lead to one. */
static bool may_watch(const struct rests *rests, bool waiting)
{
	const struct budget *budget = rests->budget;

	if ((double)budget_room(budget) <= LOOK_NS * budget->overhead)
		return false;
	if (overhead_is_slight(budget))
		return !rests->resting || budget->now >= budget->rest_until;
	return !waiting && budget_is_due(budget);
}

struct rest_order rests_decide(struct rests *rests, const struct coz_experiment *experiment,
			       bool waiting, uint32_t kept_points)
{
	static const struct coz_experiment watching;
	struct rest_order order = { REST_UNCHANGED, 0 };

	if (!rests->budget)
		return order;
	if (experiment || may_watch(rests, waiting)) {
		order.kind = rests->resting ? REST_WAKE_UNTIL : REST_AFTER;
		order.after_ns = lease_ns(rests->budget, experiment ?: &watching);
	} else if (!rests->resting) {
		order.kind = REST_AFTER;
		note_rest(rests, rests->read_at);
	}
	if (order.kind != REST_UNCHANGED)
		rests->kept_points = kept_points;
	return order;
}

void rests_note_waking(struct rests *rests, uint64_t waking_ns, const struct cost_reading *costs)
{
	rests->waking_ns = waking_ns;
	rests->resting = false;
	rests->changed_at = rests->read_at;
	rests->budget->waking_ns = 0;
	if (rests->awake_ns)
		return;
	/* The time before the run is no part of its first span. */
	rests->rested_ns = costs->rested_ns;
	if (!rests->charges_preparation)
		rests->agent_ns = costs->agent_ns;
}

bool rests_is_resting(const struct rests *rests)
{
	return rests->resting;
}

uint64_t rests_awake_ns(const struct rests *rests)
{
	return rests->awake_ns;
}

uint64_t rests_changed_at(const struct rests *rests)
{
	return rests->changed_at;
}

bool rests_forbid(const struct rests *rests)
{
	return rests->budget && (rests->resting || !budget_room(rests->budget));
}

/* However visits surge, no more time can be lost than passes. */
uint64_t rests_patience_ns(const struct rests *rests)
{
	if (!rests->budget || rests->resting)
		return UINT64_MAX;
	return MAX(unwatched_room_ns(rests->budget), MIN_PATIENCE_NS);
}
