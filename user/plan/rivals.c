// SPDX-License-Identifier: GPL-2.0
#include "plan/rivals.h"

#include <math.h>

#include "analysis/analysis.h"

/* Intervals are widened by this factor, since they are consulted over and over. */
#define CAUTION		1.4
/* Slopes this close are as good as equal: a point of gain at 50% speedup. */
#define TOLERANCE	0.02
/* Through a queue, a line may save requests about this many times the time that it takes. */
#define QUEUE_LEVERAGE	2

/* If this many trials show nothing of the largest share, the others must have their turn. */
#define FAVOURITE_TRIALS 12

/* A row is due to code with this share of the samples, or this share of a leading function's. */
#define ROW_SHARE	0.05

/* How much a row's precision counts: the leader's, a wrapper's, and for time off the path. */
#define LEADER_WEIGHT	1.5
#define WRAPPER_WEIGHT	0.4
#define OFF_PATH_WEIGHT	0.5
/* A wider interval of a slope earns no more trials: they would be lost on it. */
#define MOST_DOUBT	0.16

static bool is_recent(const struct live_ranking *ranking, const struct candidate *candidate)
{
	return candidates_is_recent(ranking->candidates, candidate) && !candidate->is_dropped;
}

/* Of the path of that @kind, and more by @errors of its sampling. NAN while there is none. */
static double share_of_path(const struct live_ranking *ranking, const struct candidate *candidate,
			    enum path_kind kind, double errors)
{
	double all_ns = candidates_path_ns(ranking->candidates, kind);

	return all_ns > 0 ? pow(sqrt(candidate->path_ns[kind]) + errors * sqrt(RANKING_SAMPLE_NS), 2) / all_ns :
			    NAN;
}

/* With a latency point, the more that it has of its requests' path and of the slowest ones'. */
static double critical_share(const struct live_ranking *ranking, const struct candidate *candidate,
			     double errors)
{
	if (candidates_path_ns(ranking->candidates, PATH_REQUESTS) <= 0)
		return share_of_path(ranking, candidate, PATH_THROUGHPUT, errors);
	return fmax(share_of_path(ranking, candidate, PATH_REQUESTS, errors),
		    share_of_path(ranking, candidate, PATH_SLOWEST, 0));
}

/* A target can't save more time than it takes. */
static double time_share_at_most(const struct live_ranking *ranking,
				 const struct candidate *candidate)
{
	double samples = pow(sqrt(candidate->samples) + CAUTION, 2);

	if (ranking->selected_ns <= 0 || ranking->selected_samples <= 0 ||
	    ranking->virtual_ns <= 0)
		return samples;
	return samples * ranking->selected_ns / ranking->selected_samples /
	       ranking->virtual_ns;
}

/*
 * For latency this is a guide, and no bound. All of a line's time may fall while requests are in
 * flight, however seldom that is.
 */
static double ceiling(const struct live_ranking *ranking, const struct candidate *candidate)
{
	const struct flight *flight = ranking->followed;
	/* It also answers for the time that it makes its thread queue, or be throttled. */
	double share = fmax(time_share_at_most(ranking, candidate),
			    share_of_path(ranking, candidate, PATH_THROUGHPUT, 0));

	if (!flight || flight->flight_ns <= 0)
		return share;
	share *= QUEUE_LEVERAGE * MAX(flight->virtual_ns / flight->flight_ns, 1);
	return candidate->rated_trials ? MAX(share, candidate->slope.low) : share;
}

/* The most that the line's slope could be. */
static double potential(const struct live_ranking *ranking, const struct candidate *candidate)
{
	if (!candidate->rated_trials)
		return ceiling(ranking, candidate);
	return MIN(candidate->slope.value + candidate->hidden_slope +
			   CAUTION * (candidate->slope.high - candidate->slope.value),
		   ceiling(ranking, candidate));
}

/* Trials that are not yet in the ranking will have removed some of the doubt. */
static double promise_up_to(const struct candidate *candidate, double most)
{
	double known = candidate->rated_trials ? candidate->slope.value : 0;

	if (!candidate->may_lead)
		return -INFINITY;
	return known + (most - known) * sqrt((candidate->rated_trials + 1.0) / (candidate->trials + 1));
}

static double promise(const struct live_ranking *ranking, const struct candidate *candidate)
{
	return promise_up_to(candidate, potential(ranking, candidate));
}

/* The most that its slope is likely to be. The path is no bound, so experiments overrule it. */
static double expectation(const struct live_ranking *ranking, const struct candidate *candidate)
{
	double share = critical_share(ranking, candidate, CAUTION);

	if (isnan(share) || (candidate->rated_trials && candidate->slope.low > share))
		return potential(ranking, candidate);
	return fmin(potential(ranking, candidate), ranking->followed ? QUEUE_LEVERAGE * share : share);
}

static double promise_on_path(const struct live_ranking *ranking, const struct candidate *candidate)
{
	return promise_up_to(candidate, expectation(ranking, candidate));
}

static double worth(const struct live_ranking *ranking G_GNUC_UNUSED,
		    const struct candidate *candidate)
{
	return candidate->rated_trials ? candidate->slope.value : -INFINITY;
}

static bool is_in_leader(const struct live_ranking *ranking, const struct candidate *line)
{
	return ranking->leader && line->function == ranking->leader &&
	       line->samples >= ROW_SHARE * ranking->leader->samples;
}

static bool lacks_row(const struct live_ranking *ranking, const struct candidate *candidate)
{
	return candidate->is_distinct && candidate->trials < ANALYSIS_MIN_TRIALS &&
	       is_recent(ranking, candidate);
}

static double heat(const struct live_ranking *ranking, const struct candidate *candidate)
{
	double share = candidate->cpu_samples / MAX(ranking->samples, 1);
	double critical = critical_share(ranking, candidate, 0);

	if (!lacks_row(ranking, candidate))
		return -INFINITY;
	/* Code on the path comes first. Other hot code may yet show contention. */
	if (critical >= ROW_SHARE)
		return critical;
	return share >= ROW_SHARE ? -1 / share : -INFINITY;
}

/* Of the wrappers that may be worth more than the leader, the outermost has the most samples. */
static double wrapping(const struct live_ranking *ranking, const struct candidate *candidate)
{
	return !candidate->may_lead && candidate->samples >= ranking->leader->samples &&
	       potential(ranking, candidate) > ranking->leader->slope.value ?
	       candidate->samples : -INFINITY;
}

static struct candidate *best_rival(const struct live_ranking *ranking,
				    double (*rate)(const struct live_ranking *,
				    const struct candidate *))
{
	const GPtrArray *all = candidates_all(ranking->candidates);
	struct candidate *rival = NULL;
	double best = -INFINITY;

	for (size_t i = 0; i < all->len; i++) {
		struct candidate *candidate = all->pdata[i];

		if (candidate != ranking->leader && candidate->is_distinct &&
		    is_recent(ranking, candidate) && rate(ranking, candidate) > best) {
			best = rate(ranking, candidate);
			rival = candidate;
		}
	}
	return rival;
}

struct candidate *rivals_leader(const struct live_ranking *ranking)
{
	return candidate_may_lead(ranking->leader) && is_recent(ranking, ranking->leader) ? ranking->leader :
										  NULL;
}

static double least_slope(const struct candidate *candidate)
{
	return candidate->slope.value - CAUTION * (candidate->slope.value - candidate->slope.low);
}

struct candidate *rivals_challenger(const struct live_ranking *ranking)
{
	struct candidate *rival = best_rival(ranking, promise_on_path);

	if (rival && (!ranking->leader || ranking->leader->trials < ANALYSIS_MIN_TRIALS ||
		      expectation(ranking, rival) > least_slope(ranking->leader) + TOLERANCE))
		return rival;
	return best_rival(ranking, promise);
}

/* Its share of the path, as far as its experiments leave room for that. */
static double guess(const struct live_ranking *ranking, const struct candidate *candidate)
{
	double share = critical_share(ranking, candidate, 0);

	if (!candidate->may_lead || !(share > 0))
		return -INFINITY;
	return candidate->rated_trials ? fmin(share, potential(ranking, candidate)) : share;
}

/* Only of a rival that lacks a row, and may be worth over half as much as the leader. */
static double guess_of_close_rival(const struct live_ranking *ranking,
				   const struct candidate *candidate)
{
	return candidate->starts < ANALYSIS_MIN_TRIALS &&
	       guess(ranking, candidate) > ranking->leader->slope.value / 2 ?
	       guess(ranking, candidate) : -INFINITY;
}

bool rivals_has_answer(const struct live_ranking *ranking)
{
	const struct candidate *leader = rivals_leader(ranking);

	return leader && leader->trials >= ANALYSIS_MIN_TRIALS && least_slope(leader) > 0;
}

struct candidate *rivals_favourite(const struct live_ranking *ranking)
{
	struct candidate *leader = rivals_leader(ranking), *best = best_rival(ranking, guess);
	bool is_sure = rivals_has_answer(ranking);
	struct candidate *close = is_sure ? best_rival(ranking, guess_of_close_rival) : NULL;

	/* But not before one that the path says is better than the leader. */
	if (close && (close == best || best->starts >= FAVOURITE_TRIALS ||
		      guess(ranking, best) < leader->slope.high + TOLERANCE))
		return close;
	if (leader && guess(ranking, leader) > (best ? guess(ranking, best) : 0))
		best = is_sure ? NULL : leader;
	return best && guess(ranking, best) > TOLERANCE && best->starts < FAVOURITE_TRIALS ? best : NULL;
}

struct candidate *rivals_draw(const struct live_ranking *ranking, GRand *random)
{
	const GPtrArray *all = candidates_all(ranking->candidates);
	struct candidate *drawn = NULL;
	double sum = 0;

	for (size_t i = 0; i < all->len; i++) {
		struct candidate *candidate = all->pdata[i];
		double share = candidate->may_lead && is_recent(ranking, candidate) ?
			       critical_share(ranking, candidate, 0) : 0;

		if (!(share > 0))
			continue;
		sum += share;
		if (g_rand_double(random) * sum < share)
			drawn = candidate;
	}
	return drawn;
}

struct candidate *rivals_runner_up(const struct live_ranking *ranking)
{
	return best_rival(ranking, worth);
}

/* A call line has its row through the callee that it is the same as. */
static struct candidate *unranked_line(const struct live_ranking *ranking)
{
	const GPtrArray *all = candidates_all(ranking->candidates);
	struct candidate *hottest = NULL;

	for (size_t i = 0; i < all->len; i++) {
		struct candidate *line = all->pdata[i], *candidate = line->same_as ?: line;

		if (is_in_leader(ranking, line) && lacks_row(ranking, candidate) &&
		    (!hottest || candidate->samples > hottest->samples))
			hottest = candidate;
	}
	return hottest;
}

/* The outermost is the call that the user would change, so its row should be nearly as sure. */
static struct candidate *unsure_wrapper(const struct live_ranking *ranking)
{
	struct candidate *wrapper = ranking->leader ? best_rival(ranking, wrapping) : NULL;

	return wrapper && wrapper->trials < ranking->leader->trials ? wrapper : NULL;
}

struct candidate *rivals_neglected(const struct live_ranking *ranking)
{
	return unranked_line(ranking) ?: unsure_wrapper(ranking) ?: best_rival(ranking, heat);
}

struct candidate *rivals_unranked_on_path(const struct live_ranking *ranking)
{
	struct candidate *hottest = best_rival(ranking, heat);

	/* One whose windows keep failing must not take every turn. */
	return hottest && heat(ranking, hottest) > 0 && hottest->starts < 2 * ANALYSIS_MIN_TRIALS ?
	       hottest : NULL;
}

/* How much a user will care for its figures; 0 unless it has a row, and leads or is large. */
static double prominence(const struct live_ranking *ranking, const struct candidate *candidate)
{
	double on_cpu = candidate->cpu_samples / MAX(ranking->samples, 1);
	double on_path = fmax(critical_share(ranking, candidate, 0), candidate->slope.low);
	double size = sqrt(fmax(on_path, OFF_PATH_WEIGHT * on_cpu));

	if (!candidate->rated_trials || candidate->trials < ANALYSIS_MIN_TRIALS)
		return 0;
	if (candidate == ranking->leader)
		return LEADER_WEIGHT * size;
	if (fmax(on_path, on_cpu) < ROW_SHARE)
		return 0;
	return candidate->may_lead ? size : WRAPPER_WEIGHT * size;
}

/* Errors add up to the least if each row's trials go by its prominence and their scatter. */
static double need_of_gain(const struct live_ranking *ranking, const struct candidate *candidate)
{
	double width = candidate->hidden_slope + candidate->slope.high - candidate->slope.low;
	double doubt = CLAMP(width, TOLERANCE, MOST_DOUBT);
	double need = prominence(ranking, candidate) * doubt / sqrt(candidate->mature_trials + 1);

	return need > 0 ? need : -INFINITY;
}

static double need_of_curve(const struct live_ranking *ranking, const struct candidate *candidate)
{
	double need = prominence(ranking, candidate) / pow(candidate->far_trials + 0.5, 2);

	return need > 0 ? need : -INFINITY;
}

struct candidate *rivals_roughest(const struct live_ranking *ranking, unsigned int speedup)
{
	double (*need)(const struct live_ranking *, const struct candidate *) =
		speedup == CHOICE_FAR_SPEEDUP ? need_of_curve : need_of_gain;
	struct candidate *leader = rivals_leader(ranking), *rival = best_rival(ranking, need);

	return leader && need(ranking, leader) > (rival ? need(ranking, rival) : 0) ? leader : rival;
}

bool rivals_threatens(const struct live_ranking *ranking, const struct candidate *rival)
{
	return rival != ranking->leader && candidate_may_lead(rival) &&
	       (!ranking->leader ||
		potential(ranking, rival) > least_slope(ranking->leader) + TOLERANCE);
}

bool rivals_decided(const struct live_ranking *ranking, unsigned int min_trials)
{
	const GPtrArray *all = candidates_all(ranking->candidates);
	const struct candidate *leader = ranking->leader;

	if (!candidate_may_lead(leader) || leader->rated_trials < min_trials || unranked_line(ranking))
		return false;
	for (size_t i = 0; i < all->len; i++)
		if (rivals_threatens(ranking, all->pdata[i]))
			return false;
	return true;
}

bool rivals_is_precise(const struct candidate *candidate, unsigned int min_trials)
{
	return candidate->rated_trials >= min_trials &&
	       candidate->slope.high - candidate->slope.low <= 2 * TOLERANCE;
}
