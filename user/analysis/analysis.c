// SPDX-License-Identifier: GPL-2.0
#include "analysis/analysis.h"

#include <math.h>
#include <string.h>

#include "analysis/fit.h"
#include "analysis/percentile.h"
#include "analysis/verdict.h"
#include "base/error.h"

/* Standard deviations by which a line's samples must exceed their due to show a phase. */
#define PHASE_EVIDENCE 3
/* And the factor, since the time between windows makes the due itself a little uncertain. */
#define PHASE_EXCESS 1.1

struct point_analysis {
	uint32_t point;
	bool interim;
	struct trials trials;
	struct noise pool;
};

/*
 * A line is selected only while it runs, so its experiments speak for that part of the run alone.
 * Chance differences are left uncorrected: capped at 1, they would bias every gain downward.
 * Nor is it a phase if a line merely ran on while the threads that make progress were paused.
 */
static double phase_share(const struct line_record *line)
{
	double steady = PHASE_EXCESS * MAX(line->samples_due, line->samples_possible);

	if (line->samples_due <= 0 ||
	    line->samples_seen <= steady + PHASE_EVIDENCE * sqrt(steady + 1))
		return 1;
	return line->samples_due / line->samples_seen;
}

static bool find_slope(const struct point_analysis *work, struct index_span span, struct estimate *slope)
{
	if (measure_is_percentile(work->trials.measure))
		return percentile_slope(&work->trials, span, slope);
	return fit_slope(&work->trials, span, &work->pool, slope);
}

static GArray *trace_curve(const struct point_analysis *work, struct index_span line, double scale)
{
	const struct trials *trials = &work->trials;
	GArray *curve = g_array_new(FALSE, FALSE, sizeof(struct curve_point));
	struct curve_point point = {
		.experiments = trials->lines[trials_at(trials, line.first)->line].baselines,
	};
	struct index_span span = { line.first, line.first };

	g_array_append_val(curve, point);
	while (trials_next_speedup(trials, line, &span)) {
		struct estimate slope;

		/* At a single speedup, slope * speedup is 1 - period / baseline period. */
		if (!find_slope(work, span, &slope))
			continue;
		point.speedup = trials_at(trials, span.first)->speedup;
		point.speedup /= PROFILE_SPEEDUP_SCALE;
		point.gain = estimate_scale(slope, point.speedup * scale);
		point.experiments = span.end - span.first;
		g_array_append_val(curve, point);
	}
	return curve;
}

static GArray *observe(const struct trials *trials, struct index_span line, double scale)
{
	GArray *observations = g_array_new(FALSE, FALSE, sizeof(struct observation));
	size_t stride = 1 + (line.end - line.first - 1) / ANALYSIS_MAX_OBSERVATIONS;

	/* A percentile is of many windows together. */
	if (measure_is_percentile(trials->measure))
		return observations;
	for (size_t i = line.first; i < line.end; i += stride) {
		const struct trial *trial = trials_at(trials, i);
		struct observation observation = { .speedup = trial_speedup(trial) };

		if (trial->expected <= 0)
			continue;
		observation.gain = scale * (1 - trial->measured / trial->expected);
		g_array_append_val(observations, observation);
	}
	return observations;
}

static bool add_result(struct analysis *analysis, const struct point_analysis *work,
		       struct index_span span)
{
	const struct trials *trials = &work->trials;
	uint32_t line = trials_at(trials, span.first)->line;
	struct result result = {
		.target = analysis->profile->targets->pdata[line],
		.point = work->point,
		.measure = trials->measure,
		.experiments = span.end - span.first + trials->lines[line].baselines,
		.sample_share = analysis->sample_shares[line],
		.phase_share = phase_share(&trials->lines[line]),
	};

	if ((span.end - span.first < ANALYSIS_MIN_TRIALS && !work->interim) ||
	    trials_count_baselines(trials) < ANALYSIS_MIN_BASELINES ||
	    !find_slope(work, span, &result.slope))
		return false;
	result.slope = estimate_scale(result.slope, result.phase_share);
	if (!work->interim) {
		result.curve = trace_curve(work, span, result.phase_share);
		result.observations = observe(trials, span, result.phase_share);
	}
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

	trials_collect(trials, analysis->profile, work.point, measure);
	ranking.baselines = trials_count_baselines(trials);
	ranking.unmatched = trials->unmatched;
	ranking.experiments = trials->trials->len + ranking.baselines + ranking.unmatched;
	if (ranking.experiments < least) {
		trials_clear(trials);
		return (struct ranking){ .baseline_ns = NAN };
	}
	baseline = baseline_of(trials);
	ranking.baseline_ns = baseline.value;
	ranking.baseline_margin_ns = (baseline.high - baseline.low) / 2;
	work.pool = trials->baseline_noise;
	for (struct index_span span = { 0, 0 }; trials_next_line(trials, &span);)
		fit_pool_noise(trials, span, &work.pool);
	for (struct index_span span = { 0, 0 }; trials_next_line(trials, &span);) {
		if (add_result(analysis, &work, span))
			ranking.ranked_lines++;
		else
			ranking.thin_lines++;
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

static double *share_samples(const struct profile *profile)
{
	double *shares = g_new0(double, profile->targets->len);
	double total = 0;

	for (size_t i = 0; i < profile->samples->len; i++) {
		struct count samples = g_array_index(profile->samples, struct count, i);

		shares[samples.id] += (double)samples.value;
		total += (double)samples.value;
	}
	for (size_t line = 0; line < profile->targets->len; line++)
		shares[line] = total > 0 ? shares[line] / total : NAN;
	return shares;
}

static int compare_results(const void *left, const void *right)
{
	const struct result *a = left, *b = right;

	if (a->measure != b->measure)
		return a->measure < b->measure ? -1 : 1;
	if (a->verdict != b->verdict)
		return a->verdict < b->verdict ? -1 : 1;
	if (a->sure_slope != b->sure_slope)
		return a->sure_slope > b->sure_slope ? -1 : 1;
	if (a->slope.low != b->slope.low)
		return a->slope.low > b->slope.low ? -1 : 1;
	return target_compare(a->target, b->target);
}

static struct analysis *empty_analysis(const struct profile *profile)
{
	struct analysis *analysis = g_new(struct analysis, 1);

	analysis->profile = profile;
	analysis->sample_shares = share_samples(profile);
	analysis->results = g_array_new(FALSE, FALSE, sizeof(struct result));
	analysis->points = g_array_new(FALSE, FALSE, sizeof(struct point_summary));
	return analysis;
}

struct analysis *analysis_new(const struct profile *profile)
{
	struct analysis *analysis = empty_analysis(profile);

	for (uint32_t point = 0; point < profile->points->len; point++)
		analyse_point(analysis, point);
	verdicts_reach(analysis->results);
	g_array_sort(analysis->results, compare_results);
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
	g_free(analysis->sample_shares);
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
		    !profile_is_spin_wait(analysis->profile, result->target))
			g_ptr_array_add(ranking, (void *)result);
	}
	return ranking;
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

	if (analysis->results->len)
		return true;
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
