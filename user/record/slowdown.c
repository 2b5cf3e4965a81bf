// SPDX-License-Identifier: GPL-2.0
#include "record/slowdown.h"

#include <sched.h>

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

static bool is_bounded(const struct session *session)
{
	return session->slowdown.overhead;
}

static uint64_t agent_time(void)
{
	return (uint64_t)clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* A count of requests in flight that has missed some stays short until the server drains. */
static bool rest_after(struct session *session, uint64_t delay_ns, GError **err)
{
	struct coz_rest rest = { .after_ns = delay_ns };

	for (unsigned int i = 0; i < session->points.count; i++)
		rest.kept_points |= (uint32_t)session->points.list[i].overlaps << i;
	session->slowdown.kept_points = rest.kept_points;
	return device_rest(session->device, &rest, err);
}

static void announce_default(const struct session *session, double percent)
{
	g_autofree char *text = NULL;

	if (session->settings->max_slowdown > 0 || !session->observer.note)
		return;
	text = g_strdup_printf("slowing these processes by at most %g%%; to change that, give --max-slowdown PCT or none",
			       percent);
	session->observer.note(text, session->observer.data);
}

bool slowdown_open(struct session *session, GError **err)
{
	const struct coz_info *info = device_info(session->device);
	double percent = settings_max_slowdown(session->settings);
	struct slowdown *slowdown = &session->slowdown;

	budget_init(&session->budget, percent);
	if (percent <= 0)
		return true;
	announce_default(session, percent);
	slowdown->overhead = overhead_new(info->nr_rings, info->sample_period_ns);
	slowdown->resting = true;
	slowdown->agent_ns = agent_time();
	return rest_after(session, 0, err);
}

static bool overhead_is_slight(const struct budget *budget)
{
	return budget->overhead <= SLIGHT_SHARE * budget_rate(budget);
}

static void note_rest(struct session *session, uint64_t elapsed_ns)
{
	struct slowdown *slowdown = &session->slowdown;
	struct budget *budget = &session->budget;

	slowdown->resting = true;
	slowdown->changed_at = elapsed_ns;
	slowdown->lost_at_rest_ns = 0;
	budget->waking_ns = (uint64_t)(budget->overhead * (double)slowdown->waking_ns);
	budget->rest_until =
		elapsed_ns + CLAMP(REST_FACTOR * slowdown->waking_ns, MIN_REST_NS, MAX_REST_NS);
}

/* Our own CPU time competes with the members as far as they want the CPU that we are on. */
static uint64_t take_agent_cost(struct session *session)
{
	struct slowdown *slowdown = &session->slowdown;
	uint64_t used_ns = agent_time() - slowdown->agent_ns;

	slowdown->agent_ns += used_ns;
	return (uint64_t)((double)used_ns * overhead_busy(slowdown->overhead, (size_t)sched_getcpu()));
}

static void charge(struct session *session, uint64_t elapsed_ns, uint64_t module_ns)
{
	struct slowdown *slowdown = &session->slowdown;
	struct budget *budget = &session->budget;
	/* A rest's first span has the hits that came while the breakpoints were being removed. */
	bool at_rest = slowdown->resting && session_elapsed(session) > slowdown->changed_at;
	struct budget_cost cost = { 0 };

	budget->overhead = overhead_share(slowdown->overhead);
	if (at_rest)
		slowdown->lost_at_rest_ns += module_ns;
	if (at_rest || overhead_is_slight(budget))
		cost.standing_ns = module_ns;
	else
		cost.passing_ns = module_ns;
	/* What we used to get ready is charged once it is known how busy the CPUs are. */
	if (slowdown->awake_ns == slowdown->awake_span_ns)
		budget_charge_earlier(budget, slowdown->awake_ns ? take_agent_cost(session) : 0);
	else if (at_rest)
		cost.standing_ns += take_agent_cost(session);
	else
		cost.passing_ns += take_agent_cost(session);
	budget_charge(budget, elapsed_ns, cost);
}

static bool check_rest(const struct session *session, uint64_t elapsed_ns, GError **err)
{
	const struct slowdown *slowdown = &session->slowdown;
	uint64_t length_ns = elapsed_ns - slowdown->changed_at;
	double share = (double)slowdown->lost_at_rest_ns / (double)MAX(length_ns, 1);

	if (!slowdown->resting || length_ns < COSTLY_REST_NS)
		return true;
	if (share > budget_rate(&session->budget))
		return error_set(err, ERROR_FAILED,
				 "--max-slowdown %g can't be kept: even between experiments, profiling takes %.1f%% of the time\n%s",
				 settings_max_slowdown(session->settings), 100 * share,
				 slowdown->kept_points ?
				 "The latency of requests that overlap needs its probes all the time: raise the bound, or count the ends with -p" :
				 "A program that maps its own file as data keeps its probes in, and another session keeps the hooks in (see cozctl status): raise the bound, or choose a rarer point");
	return length_ns < ENDLESS_REST_NS || budget_is_due(&session->budget) ||
	       error_set(err, ERROR_FAILED,
			 "--max-slowdown %g can't be kept: cozctl's own CPU time has left no room for an experiment in %.0f s\n"
			 "Raise the bound, or give cozctl a CPU that the program doesn't use: taskset -c CPU cozctl",
			 settings_max_slowdown(session->settings), (double)length_ns / NS_PER_SECOND);
}

static uint64_t counted_span_ns(const struct slowdown *slowdown, const struct point *point,
				uint64_t span_ns)
{
	/* Counters count on through a rest, and are read when it is over. */
	if (point->has_counters)
		return slowdown->awake_span_ns ? slowdown->unpolled_ns : 0;
	return slowdown->kept_points & 1U << point->number ? span_ns : slowdown->awake_span_ns;
}

/* Of @span_ns, the session has rested for @rested_ns. */
static void advance_clocks(struct session *session, uint64_t span_ns, uint64_t rested_ns)
{
	struct slowdown *slowdown = &session->slowdown;

	if (slowdown->awake_span_ns)
		slowdown->unpolled_ns = 0;
	slowdown->unpolled_ns += span_ns;
	slowdown->awake_span_ns = slowdown->resting ? 0 : span_ns - MIN(rested_ns, span_ns);
	slowdown->awake_ns += slowdown->awake_span_ns;
	for (unsigned int i = 0; i < session->points.count; i++) {
		struct point *point = &session->points.list[i];

		point->counted_span_ns = counted_span_ns(slowdown, point, span_ns);
		point->counted_ns += point->counted_span_ns;
	}
}

static bool read_costs(struct session *session, struct coz_cpu_cost *totals,
		       struct coz_costs *costs, GError **err)
{
	*costs = (struct coz_costs){
		.cpus = (uintptr_t)totals,
		.nr_cpus = totals ? device_info(session->device)->nr_rings : 0,
	};
	return device_costs(session->device, costs, err);
}

bool slowdown_account(struct session *session, uint64_t now, GError **err)
{
	uint64_t span_ns = now - session->now, elapsed_ns = now - session->started_at;
	struct slowdown *slowdown = &session->slowdown;
	g_autofree struct coz_cpu_cost *totals = NULL;
	struct coz_costs costs;

	if (!is_bounded(session)) {
		advance_clocks(session, span_ns, 0);
		return true;
	}
	totals = g_new0(struct coz_cpu_cost, device_info(session->device)->nr_rings);
	if (!read_costs(session, totals, &costs, err))
		return false;
	advance_clocks(session, span_ns, costs.rested_ns - slowdown->rested_ns);
	slowdown->rested_ns = costs.rested_ns;
	charge(session, elapsed_ns,
	       overhead_observe(slowdown->overhead, totals, span_ns, slowdown->awake_span_ns));
	if (costs.resting && !slowdown->resting)
		note_rest(session, elapsed_ns);
	return check_rest(session, elapsed_ns, err);
}

bool slowdown_forbids(const struct session *session)
{
	return is_bounded(session) && (session->slowdown.resting || !budget_room(&session->budget));
}

/*
 * What may be lost before we look again. The other half is a margin: short spells awake understate
 * the overhead, and the module's timer may be late by an eighth.
 */
static uint64_t unwatched_room_ns(const struct budget *budget)
{
	return budget_room(budget) / 2;
}

/* However visits surge, no more time can be lost than passes. */
uint64_t slowdown_patience_ns(const struct session *session)
{
	if (!is_bounded(session) || session->slowdown.resting)
		return UINT64_MAX;
	return MAX(unwatched_room_ns(&session->budget), MIN_PATIENCE_NS);
}

/* How long the session may stay awake, should we be stopped or busy. */
static uint64_t lease_ns(const struct session *session, const struct coz_experiment *experiment)
{
	const struct budget *budget = &session->budget;
	double lasts_ns = (double)unwatched_room_ns(budget);

	/* Until it has been measured, the overhead may be anything. */
	if (budget->overhead > 0)
		lasts_ns /= budget_worst_share(budget, experiment);
	return (uint64_t)CLAMP(lasts_ns, MIN_PATIENCE_NS, MAX_LEASE_NS) + GRACE_NS;
}

static bool wake(struct session *session, uint64_t length_ns, GError **err)
{
	struct slowdown *slowdown = &session->slowdown;
	uint64_t began = session_clock();
	struct coz_costs costs;

	if (!rest_after(session, length_ns, err))
		return false;
	slowdown->waking_ns = session_clock() - began;
	slowdown->resting = false;
	slowdown->changed_at = session_elapsed(session);
	session->budget.waking_ns = 0;
	if (slowdown->awake_ns)
		return true;
	/* The time before the run is no part of its first span. */
	if (session->target->launch || session->settings->defer)
		slowdown->agent_ns = agent_time();
	if (!read_costs(session, NULL, &costs, err))
		return false;
	slowdown->rested_ns = costs.rested_ns;
	return true;
}

bool slowdown_stay_awake(struct session *session, const struct coz_experiment *experiment,
			 GError **err)
{
	uint64_t length_ns;

	if (!is_bounded(session))
		return true;
	length_ns = lease_ns(session, experiment);
	return session->slowdown.resting ? wake(session, length_ns, err) :
					   rest_after(session, length_ns, err);
}

/* With no experiment in waiting, only a look at the target can lead to one. */
static bool may_watch(const struct session *session)
{
	const struct budget *budget = &session->budget;

	if ((double)budget_room(budget) <= LOOK_NS * budget->overhead)
		return false;
	if (overhead_is_slight(budget))
		return !session->slowdown.resting || budget->now >= budget->rest_until;
	return !session->agenda.waiting && budget_is_due(budget);
}

bool slowdown_idle(struct session *session, GError **err)
{
	if (!is_bounded(session))
		return true;
	if (may_watch(session))
		return slowdown_stay_awake(session, &(struct coz_experiment){ 0 }, err);
	if (session->slowdown.resting)
		return true;
	note_rest(session, session_elapsed(session));
	return rest_after(session, 0, err);
}
