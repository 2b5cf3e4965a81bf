// SPDX-License-Identifier: GPL-2.0
#include "analysis/analysis.h"

#include <math.h>
#include <string.h>

#include "analysis/fit.h"
#include "analysis/gain.h"
#include "analysis/percentile.h"
#include "analysis/verdict.h"
#include "base/error.h"

/* A part holds the gain of the whole with this share of it, or the second if it may have more. */
#define HOLDS_GAIN	0.95
#define MAY_HOLD_GAIN	0.9

struct point_analysis {
	uint32_t point;
	bool interim;
	struct trials trials;
	struct noise pool;
};

static bool add_result(struct analysis *analysis, const struct point_analysis *work,
		       struct index_span span)
{
	const struct trials *trials = &work->trials;
	uint32_t target = trials_at(trials, span.first)->target;
	const struct attribution *code = attributions_of(analysis->attributions, target);
	struct result result = {
		.target = code->target,
		.code = code,
		.point = work->point,
		.measure = trials->measure,
		.experiments = span.end - span.first + trials->own_baselines[target],
		.critical_share = NAN,
	};

	if ((span.end - span.first < ANALYSIS_MIN_TRIALS && !work->interim) ||
	    trials_count_baselines(trials) < ANALYSIS_MIN_BASELINES ||
	    !gain_measure(trials, span, &work->pool, work->interim, &result))
		return false;
	result.sure_gain = verdict_least_gain(&result.evidence);
	g_array_append_val(analysis->results, result);
	return true;
}

static struct estimate baseline_of(const struct trials *trials)
{
	return measure_is_percentile(trials->measure) ? percentile_baseline(trials) :
							fit_baseline(trials);
}

/* Adds the results of @measure, unless it has under @least experiments. */
static struct ranking rank(struct analysis *analysis, struct point_analysis work,
			   enum measure measure, size_t least)
{
	struct trials *trials = &work.trials;
	struct ranking ranking = { 0 };
	struct estimate baseline;

	trials_collect(trials, analysis->profile, attributions_groups(analysis->attributions),
		       work.point, measure);
	ranking.baselines = trials_count_baselines(trials);
	ranking.unmatched = trials->unmatched;
	ranking.stalled = trials->stalled;
	ranking.experiments =
		trials->trials->len + ranking.baselines + ranking.unmatched + ranking.stalled;
	if (ranking.experiments < least) {
		trials_clear(trials);
		return (struct ranking){ .baseline_ns = NAN };
	}
	baseline = baseline_of(trials);
	ranking.baseline_ns = baseline.value;
	ranking.baseline_margin_ns = (baseline.high - baseline.low) / 2;
	work.pool = trials->baseline_noise;
	for (struct index_span span = { 0, 0 }; trials_next_target(trials, &span);)
		fit_pool_noise(trials, span, &work.pool);
	for (struct index_span span = { 0, 0 }; trials_next_target(trials, &span);) {
		if (add_result(analysis, &work, span))
			ranking.ranked_targets++;
		else
			ranking.thin_targets++;
	}
	trials_clear(trials);
	return ranking;
}

static void analyse_point(struct analysis *analysis, uint32_t point)
{
	struct point_analysis work = { .point = point };
	struct point_summary summary = { .name = analysis->profile->points->pdata[point] };

	for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
		/* Where most windows have no histogram, those that have one are not typical. */
		size_t least = measure_is_percentile(measure) ?
			       summary.rankings[MEASURE_LATENCY].experiments / 2 : 0;

		summary.rankings[measure] = rank(analysis, work, measure, least);
	}
	g_array_append_val(analysis->points, summary);
}

static int compare_results(const void *left, const void *right)
{
	const struct result *a = left, *b = right;

	if (a->measure != b->measure)
		return a->measure < b->measure ? -1 : 1;
	if (a->reason != b->reason)
		return a->reason < b->reason ? -1 : 1;
	/* Where the experiments leave it open, the path is the better guess. */
	if (a->reason == REASON_POSSIBLE_GAIN &&
	    fmax(a->critical_share, 0) != fmax(b->critical_share, 0))
		return fmax(a->critical_share, 0) > fmax(b->critical_share, 0) ? -1 : 1;
	if (a->sure_gain != b->sure_gain)
		return a->sure_gain > b->sure_gain ? -1 : 1;
	return target_compare(a->target, b->target);
}

static struct analysis *empty_analysis(const struct profile *profile)
{
	struct analysis *analysis = g_new0(struct analysis, 1);

	analysis->profile = profile;
	analysis->attributions = attributions_new(profile);
	analysis->results = g_array_new(FALSE, FALSE, sizeof(struct result));
	analysis->points = g_array_new(FALSE, FALSE, sizeof(struct point_summary));
	return analysis;
}

static bool holds_gain(const struct result *part, const struct result *whole)
{
	return part->gain.value >= HOLDS_GAIN * whole->gain.value ||
	       (part->gain.value >= MAY_HOLD_GAIN * whole->gain.value &&
		part->gain.high >= whole->gain.value);
}

/* The best that may lead, or the smallest part of it that has as much to gain. */
static unsigned int find_headline(const struct analysis *analysis, const GPtrArray *ranking)
{
	const struct result *const *results = (const void *)ranking->pdata;
	unsigned int best = 0, headline, contenders = 0;

	while (best < ranking->len && !results[best]->code->may_lead)
		best++;
	if (best == ranking->len)
		return 0;
	headline = best;
	for (unsigned int i = best + 1; i < ranking->len && contenders < ATTRIBUTION_MAX_PARTS; i++) {
		const struct attribution *code = results[i]->code;

		if (results[i]->verdict != VERDICT_WORTH_OPTIMISING || !code->may_lead ||
		    code->total_ns >= results[headline]->code->total_ns ||
		    !holds_gain(results[i], results[best]))
			continue;
		contenders++;
		if (attributions_contain(analysis->attributions, results[best]->code, code))
			headline = i;
	}
	return headline;
}

static void put_headline_first(struct analysis *analysis, uint32_t point, enum measure measure)
{
	g_autoptr(GPtrArray) ranking = NULL;
	struct result **results, headline;
	unsigned int place;

	if (!analysis_point(analysis, point)->rankings[measure].ranked_targets)
		return;
	ranking = analysis_ranking(analysis, point, measure);
	results = (struct result **)ranking->pdata;
	place = find_headline(analysis, ranking);
	if (!place)
		return;
	headline = *results[place];
	for (; place; place--)
		*results[place] = *results[place - 1];
	*results[0] = headline;
}

static size_t nr_paths(const struct analysis *analysis)
{
	return (size_t)analysis->points->len * NR_PATH_KINDS;
}

static void add_paths(struct analysis *analysis)
{
	analysis->paths = g_new0(struct critical_path *, nr_paths(analysis));
	critical_paths_find(analysis->profile, analysis->attributions, analysis->paths);
	for (size_t i = 0; i < analysis->results->len; i++) {
		struct result *result = &g_array_index(analysis->results, struct result, i);
		const struct critical_path *path =
			analysis_path(analysis, result->point, result->measure);

		result->critical_share = critical_path_share(path, result->code);
	}
}

struct analysis *analysis_new(const struct profile *profile)
{
	struct analysis *analysis = empty_analysis(profile);

	for (uint32_t point = 0; point < profile->points->len; point++)
		analyse_point(analysis, point);
	add_paths(analysis);
	verdicts_reach(analysis->results);
	g_array_sort(analysis->results, compare_results);
	for (uint32_t point = 0; point < profile->points->len; point++)
		for (enum measure measure = 0; measure < NR_MEASURES; measure++)
			put_headline_first(analysis, point, measure);
	verdicts_await_checks(analysis->results, profile);
	return analysis;
}

struct analysis *analysis_new_interim(const struct profile *profile, uint32_t point,
				      enum measure measure)
{
	struct analysis *analysis = empty_analysis(profile);
	struct point_analysis work = { .point = point, .interim = true };

	rank(analysis, work, measure, 0);
	g_array_sort(analysis->results, compare_results);
	return analysis;
}

void analysis_free(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->results->len; i++) {
		struct result *result = &g_array_index(analysis->results, struct result, i);

		g_clear_pointer(&result->curve, g_array_unref);
		g_clear_pointer(&result->observations, g_array_unref);
	}
	for (size_t i = 0; i < nr_paths(analysis); i++)
		critical_path_free(analysis->paths[i]);
	g_free(analysis->paths);
	attributions_free(analysis->attributions);
	g_array_unref(analysis->results);
	g_array_unref(analysis->points);
	g_free(analysis);
}

int analysis_find_point(const struct analysis *analysis, const char *name)
{
	for (unsigned int point = 0; point < analysis->points->len; point++)
		if (g_str_equal(analysis_point(analysis, point)->name, name))
			return (int)point;
	return -1;
}

GPtrArray *analysis_ranking(const struct analysis *analysis, uint32_t point, enum measure measure)
{
	GPtrArray *ranking = g_ptr_array_new();

	for (size_t i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);

		if (result->point == point && result->measure == measure &&
		    !attribution_is_waiting(result->code, point))
			g_ptr_array_add(ranking, (void *)result);
	}
	return ranking;
}

bool analysis_has_measure(const struct analysis *analysis, uint32_t point, enum measure measure)
{
	return analysis_point(analysis, point)->rankings[measure].experiments ||
	       (measure != MEASURE_P50 && analysis_path(analysis, point, measure));
}

bool analysis_has_paths(const struct analysis *analysis)
{
	for (size_t i = 0; i < nr_paths(analysis); i++)
		if (analysis->paths[i])
			return true;
	return false;
}

static const char *remedy_for(const struct profile *profile, size_t baselines, size_t unmatched)
{
	size_t total = profile->experiments->len;

	if (profile->runs->len && profile_last_run(profile)->end_to_end)
		return "With --end-to-end a run is one experiment: repeat the same command.";
	if (!total)
		return "Record under load, with a progress point: cozctl attach PID -p FUNCTION";
	if (unmatched >= ANALYSIS_MIN_TRIALS)
		return "Each run needs baselines of its own: include 0, as in --speedups 0,50.";
	if (baselines == total && total > ANALYSIS_MIN_TRIALS)
		return "Record with a speedup above 0 too, as in --speedups 0,50.";
	return "Record for longer (-d SECS), or on fewer lines (-s PATTERN, --fixed-line).";
}

bool analysis_check(const struct analysis *analysis, GError **err)
{
	const struct profile *profile = analysis->profile;
	size_t total = profile->experiments->len, baselines = 0, unmatched = 0;
	const char *remedy;

	if (analysis->results->len ||
	    (profile_has_no_pause_run(profile) && analysis_has_paths(analysis)))
		return true;
	if (!total && profile_has_no_pause_run(profile))
		return error_set(err, ERROR_FAILED,
				 "nothing to rank: the profile has no critical path\n%s",
				 "Record for longer, with a point that -p names: a counter of Coz's has no path.");
	for (size_t i = 0; i < total; i++)
		baselines += !profile_experiment(profile, i)->speedup;
	for (size_t i = 0; i < analysis->points->len; i++)
		unmatched += analysis_point(analysis, i)->rankings[MEASURE_THROUGHPUT].unmatched;
	remedy = remedy_for(profile, baselines, unmatched);
	if (!total)
		return error_set(err, ERROR_FAILED,
				 "nothing to rank: the profile has no experiments with visits\n%s",
				 remedy);
	return error_set(err, ERROR_FAILED,
			 "too little to rank: %zu experiment%s at 0%% speedup and %zu above\n"
			 "Ranking takes %d at 0%%, and %d above on one line.\n%s",
			 baselines, baselines == 1 ? "" : "s", total - baselines,
			 ANALYSIS_MIN_BASELINES, ANALYSIS_MIN_TRIALS, remedy);
}
