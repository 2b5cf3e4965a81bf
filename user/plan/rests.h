/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps --max-slowdown: charges the budget with all but the pauses, and has the session rest when
 * merely watching the members costs too much. Without a bound, the session is always awake.
 * Times count from the start of the run.
 */
#ifndef PLAN_RESTS_H
#define PLAN_RESTS_H

#include <stddef.h>

#include "plan/budget.h"

struct rests_options {
	size_t nr_cpus;
	uint32_t sample_period_ns;
	bool charges_preparation;	/* the members were at work while the agent got ready */
};

/* What profiling has cost so far. */
struct cost_reading {
	const struct coz_cpu_cost *cpus;
	bool resting;
	uint64_t rested_ns;
	uint64_t agent_ns;	/* the agent's own CPU time */
	size_t agent_cpu;	/* where it runs now */
};

/* Why the bound can't be kept. */
struct breach {
	enum { BREACH_COSTLY_REST, BREACH_ENDLESS_REST } kind;
	uint64_t rest_ns;	/* the length of the present rest */
	double share;		/* of that, which was lost */
	bool keeps_points;	/* some count on through it */
};

struct rest_order {
	enum { REST_UNCHANGED, REST_AFTER, REST_WAKE_UNTIL } kind;
	uint64_t after_ns;	/* from now to the next rest */
};

struct rests;

/* @budget is NULL without a bound. With one, the session is at rest until it is first woken. */
struct rests *rests_new(struct budget *budget, const struct rests_options *options);
void rests_free(struct rests *rests);

/* Charges the time since the last call. False if no rest can help. Only a bound needs @costs. */
bool rests_account(struct rests *rests, uint64_t now, const struct cost_reading *costs,
		   struct breach *breach);

/* The part of that time in which @point's visits were counted. */
uint64_t rests_counted_ns(const struct rests *rests, uint32_t point, bool has_counters);

/*
 * At each tick. @experiment is the one that begins or goes on, or NULL; then one may be @waiting for
 * the budget. @kept_points is a mask of those that will count on through a rest.
 */
struct rest_order rests_decide(struct rests *rests, const struct coz_experiment *experiment,
			       bool waiting, uint32_t kept_points);

/* A REST_WAKE_UNTIL took @waking_ns to carry out. @costs needs no figures by CPU. */
void rests_note_waking(struct rests *rests, uint64_t waking_ns, const struct cost_reading *costs);

bool rests_is_resting(const struct rests *rests);
uint64_t rests_awake_ns(const struct rests *rests);

/* When the last rest began or ended. */
uint64_t rests_changed_at(const struct rests *rests);

/* Whether the running experiment has to be given up. */
bool rests_forbid(const struct rests *rests);

/* How soon the next tick has to come. */
uint64_t rests_patience_ns(const struct rests *rests);

#endif
