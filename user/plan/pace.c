// SPDX-License-Identifier: GPL-2.0
#include "plan/pace.h"

#include <glib.h>
#include <math.h>

#define MEMORY_NS	(2.0 * NS_PER_SECOND)	/* the age at which visits have mostly faded */
#define QUIET_NS	(250.0 * NS_PER_MS)	/* a shorter gap is never taken for silence */
#define QUIET_PERIODS	8
#define WINDOW_VISITS	20
#define MAX_LENGTH_NS	(2.0 * NS_PER_SECOND)
#define MAX_YOUNG_NS	(1.0 * NS_PER_SECOND)	/* for the sake of visits alone */
#define MATURE_VISITS	100
#define MIN_MATURE_NS	(200.0 * NS_PER_MS)
#define MAX_MATURE_NS	(250.0 * NS_PER_MS)	/* unless even a short window is longer */
#define MATURE_WARMUP	(1.0 / 3)		/* of the window */
#define WARMUP_PERIODS	2
#define MIN_WARMUP_NS	(5.0 * NS_PER_MS)
#define MAX_WARMUP_NS	(500.0 * NS_PER_MS)
#define MAX_SETTLING_NS	(30.0 * NS_PER_SECOND)	/* a warm-up for the sake of long requests */
#define MAX_STRETCH	15.0
#define STRETCH_DECAY	0.7
#define WARMUP_WAITS	2
#define WINDOW_WAITS	4
#define WINDOW_STALLS	2			/* waits too long for that */
#define WINDOW_QUOTAS	2
#define MATURE_QUOTAS	4
#define RARE_NS		(1.0 * NS_PER_SECOND)	/* between visits */
#define GAP_DECAY	0.8			/* for each visit */
#define STALL_MEMORY_NS	(60.0 * NS_PER_SECOND)
#define DEADLINE_STALLS	2
#define PATIENT_CYCLES	2
#define LATEST_PHASE	0.9
#define PHASE_STEP	0.618034		/* spreads any number of them evenly */

static void observe_gap(struct point_rate *rate, uint64_t visits, uint64_t elapsed_ns)
{
	double silence = (double)(rate->quiet_ns + elapsed_ns);

	rate->stall_age_ns += (double)elapsed_ns;
	if (rate->stall_age_ns > STALL_MEMORY_NS)
		rate->stall_ns = 0;
	if (!visits) {
		rate->quiet_ns += elapsed_ns;
		return;
	}
	/* The wait for the first visit stands in for a gap only until there is a real one. */
	rate->long_gap_ns *= rate->visits > 0 ? pow(GAP_DECAY, (double)visits) : 0;
	rate->last_gap_ns = silence / (double)visits;
	rate->long_gap_ns = MAX(rate->long_gap_ns, rate->last_gap_ns);
	if (rate->reached && rate->quiet_ns && 2 * silence > rate->stall_ns) {
		rate->stall_ns = MAX(rate->stall_ns, silence);
		rate->stall_age_ns = 0;
	}
	rate->quiet_ns = 0;
}

void pace_observe(struct pace *pace, uint32_t point, uint64_t visits, uint64_t elapsed_ns)
{
	struct point_rate *rate = &pace->points[point];
	double kept = MEMORY_NS / (MEMORY_NS + (double)elapsed_ns);

	observe_gap(rate, visits, elapsed_ns);
	if (rate->reached || visits)
		tail_pass_time(&rate->tail, elapsed_ns);
	/* The time that a program takes to reach a point says nothing of its rate there. */
	if (!visits && rate->visits == 0)
		return;
	/* Some of that time is in the first visits' interval, and would outweigh a few of them. */
	if (!rate->reached) {
		rate->reached = true;
		if (visits < WINDOW_VISITS)
			return;
	}
	rate->visits = rate->visits * kept + (double)visits;
	rate->ns = rate->ns * kept + (double)elapsed_ns;
}

/* Its visits fade from the moving average before the next one comes. */
static bool is_rare(const struct point_rate *rate)
{
	return rate->visits < PACE_MIN_VISITS && rate->long_gap_ns >= RARE_NS;
}

static double period_ns(const struct point_rate *rate)
{
	return is_rare(rate) ? rate->long_gap_ns : rate->ns / rate->visits;
}

static bool is_steady(const struct point_rate *rate)
{
	return rate->visits >= PACE_MIN_VISITS &&
	       (double)rate->quiet_ns < MAX(QUIET_NS, QUIET_PERIODS * period_ns(rate));
}

/* A window that suits the slowest point has enough visits of all the faster ones. */
static const struct point_rate *slowest_steady(const struct pace *pace)
{
	const struct point_rate *best = NULL;

	for (size_t i = 0; i < COZ_MAX_POINTS; i++) {
		const struct point_rate *rate = &pace->points[i];

		if (is_steady(rate) && (!best || period_ns(rate) > period_ns(best)))
			best = rate;
	}
	return best;
}

static bool is_expected(const struct point_rate *rate)
{
	double quiet = (double)rate->quiet_ns;

	if (!is_rare(rate))
		return rate->visits > 0 && quiet < QUIET_NS;
	/* Only a silence after the first visit tells a rare point from a slow start. */
	return quiet < QUIET_PERIODS * period_ns(rate) && (rate->visits > 0 || quiet >= RARE_NS);
}

static const struct point_rate *fastest_expected(const struct pace *pace)
{
	const struct point_rate *best = NULL;

	for (size_t i = 0; i < COZ_MAX_POINTS; i++) {
		const struct point_rate *rate = &pace->points[i];

		if (is_expected(rate) && (!best || period_ns(rate) < period_ns(best)))
			best = rate;
	}
	return best;
}

static const struct point_rate *choose_window_point(const struct pace *pace)
{
	const struct point_rate *window_point = slowest_steady(pace);

	return window_point ? window_point : fastest_expected(pace);
}

bool pace_ready(const struct pace *pace)
{
	return choose_window_point(pace);
}

bool pace_choice_is_due(const struct pace *pace)
{
	const struct point_rate *rate = choose_window_point(pace);

	return !rate || !is_rare(rate) ||
	       (double)rate->quiet_ns >=
		       pace->phase * (LATEST_PHASE * rate->last_gap_ns - MAX_WARMUP_NS);
}

static double grow(double young, double mature, double maturity)
{
	return young + MAX(mature - young, 0) * maturity;
}

/* Under a quota the rate is steady only over whole periods, so both edges go within a throttle. */
static void fit_to_quota(const struct pace *pace, double maturity, double *warmup, double *length)
{
	const struct rhythm *rhythm = &pace->rhythm;
	const struct throttles *throttles = &rhythm->quotas[rhythm->quota];
	double period = (double)rhythm_quota_period_ns(rhythm, rhythm->quota);
	double margin = MIN((double)throttles->length_ns, period) / 2;
	double edge = (double)throttles->released - margin - (double)pace->now;
	double least = grow(WINDOW_QUOTAS, MATURE_QUOTAS, maturity) * MIN(period, MIN_MATURE_NS);

	*warmup = edge + period * ceil((MAX(*warmup - margin, 0) - edge) / period);
	*length = period * MAX(round(MAX(*length, least) / period), 1) - margin;
}

bool pace_choose(const struct pace *pace, double maturity, struct coz_experiment *experiment)
{
	const struct point_rate *window_point = choose_window_point(pace);
	double wait = (double)rhythm_long_wait_ns(&pace->rhythm);
	double period, mature, length, warmup, expected, visits, deadline;
	struct tail_shape tail;

	if (!window_point)
		return false;

	tail = tail_shape(&window_point->tail);
	period = tail.rule.span_ns ? tail.period_ns : period_ns(window_point);
	/* Whole cycles hold the waits in long requests, and any visit those of a rare point. */
	if (tail.rule.span_ns || is_rare(window_point))
		wait = 0;
	visits = CLAMP(floor(grow(MAX_YOUNG_NS, MAX_LENGTH_NS, maturity) / period), 1, PACE_MIN_VISITS);
	mature = CLAMP(MATURE_VISITS * period, MIN_MATURE_NS, MAX_MATURE_NS);
	length = grow(MAX(WINDOW_VISITS * period, PACE_MIN_LENGTH_NS), mature, maturity);
	length = MIN(length, grow(MAX_YOUNG_NS, MAX_LENGTH_NS, maturity));
	length = MAX(length, MAX(MIN(WINDOW_WAITS * wait, MAX_MATURE_NS), WINDOW_STALLS * wait));
	warmup = MAX(WARMUP_PERIODS * period, MIN_WARMUP_NS);
	warmup = MAX(warmup, WARMUP_WAITS * wait);
	warmup = MIN(grow(warmup, MATURE_WARMUP * length, maturity), MAX_WARMUP_NS);
	length = MIN(length * (1 + pace->stretch), MAX_LENGTH_NS);
	warmup = CLAMP(tail.settling_ns, warmup, MAX_SETTLING_NS);
	if (rhythm_is_throttled(&pace->rhythm))
		fit_to_quota(pace, maturity, &warmup, &length);
	expected = warmup + MAX(length, (visits + 1) * period * (1 + pace->stretch));
	deadline = PACE_DEADLINE_FACTOR * (expected + 2 * tail.cycle_ns);
	if (window_point->stalls_in_requests)
		deadline += DEADLINE_STALLS * window_point->stall_ns;

	experiment->window_point = (uint32_t)(window_point - pace->points);
	experiment->min_visits = (uint32_t)visits;
	experiment->warmup_ns = (uint64_t)warmup;
	experiment->length_ns = (uint64_t)length;
	experiment->quota_period_ns = rhythm_quota_period_ns(&pace->rhythm, COZ_QUOTA_UNNAMED);
	experiment->critical_quotas = rhythm_critical_quotas(&pace->rhythm);
	experiment->deadline_ns = (uint64_t)deadline;
	return true;
}

struct coz_edge_rule pace_edge_rule(const struct pace *pace, uint32_t window_point)
{
	return tail_shape(&pace->points[window_point].tail).rule;
}

double pace_window_share(double maturity)
{
	return 1 / (1 + grow(MIN_WARMUP_NS / PACE_MIN_LENGTH_NS, MATURE_WARMUP, maturity));
}

bool pace_stalled(const struct pace *pace, uint32_t window_point)
{
	const struct point_rate *rate = &pace->points[window_point];
	double quiet = MAX(QUIET_NS, PATIENT_CYCLES * tail_shape(&rate->tail).cycle_ns);

	return !is_steady(rate) && (double)rate->quiet_ns >= quiet && slowest_steady(pace);
}

void pace_note_window(struct pace *pace, bool closed)
{
	pace->phase = fmod(pace->phase + PHASE_STEP, 1);
	if (closed)
		pace->stretch *= STRETCH_DECAY;
	else
		pace->stretch = MIN(2 * pace->stretch + 1, MAX_STRETCH);
}

bool pace_weigh_window(struct pace *pace, const struct coz_experiment *experiment,
		       const struct coz_result *result, const struct coz_latency *latency)
{
	struct point_rate *rate = &pace->points[experiment->window_point];
	bool closed = result->window == COZ_WINDOW_CLOSED;
	bool is_fair = !latency || tail_note_window(&rate->tail, latency, closed);

	/* Its silences are then no idleness, and to drop their windows would drop the worst requests. */
	rate->stalls_in_requests |= latency && !closed && latency->session.in_flight;
	return closed && is_fair &&
	       result->tally.visits[experiment->window_point] >= experiment->min_visits;
}
