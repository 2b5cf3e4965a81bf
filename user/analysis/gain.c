// SPDX-License-Identifier: GPL-2.0
#include "analysis/gain.h"

#include <math.h>

#include "analysis/bounds.h"
#include "analysis/fit.h"
#include "analysis/method_error.h"
#include "analysis/percentile.h"
#include "analysis/shape.h"

/* No fewer trials stand for the rest. At the shown speedup, with this share of them, they always do. */
#define ENOUGH_TRIALS	3
#define ENOUGH_SHARE	0.25

/* How far from the shown speedup other trials may be, in percent. */
static const unsigned int reaches[] = { 0, 5, 10, 20, 30, 50 };

struct gauge {
	const struct trials *trials;
	const struct noise *pool;
	struct sightings sightings;	/* in all of the target's trials */
};

/* Some trials, and the slope through them. */
struct band {
	struct index_span span;
	struct estimate slope;
};

static bool find_slope(const struct gauge *gauge, struct band *band)
{
	if (measure_is_percentile(gauge->trials->measure))
		return percentile_slope(gauge->trials, band->span, &band->slope);
	if (!fit_slope(gauge->trials, band->span, gauge->pool, &band->slope))
		return false;
	bounds_confine(gauge->trials, band->span, &band->slope);
	return true;
}

static struct index_span within(const struct trials *trials, struct index_span span,
				unsigned int percent)
{
	long shown = lround(ANALYSIS_SHOWN_SPEEDUP * PROFILE_SPEEDUP_SCALE);
	long reach = percent * (PROFILE_SPEEDUP_SCALE / 100L);

	while (span.first < span.end && trials_at(trials, span.first)->speedup < shown - reach)
		span.first++;
	while (span.first < span.end && trials_at(trials, span.end - 1)->speedup > shown + reach)
		span.end--;
	return span;
}

static struct sightings sightings_in(const struct trials *trials, struct index_span span)
{
	struct sightings sightings = phases_start(trials->phases, trials_at(trials, span.first)->target);

	for (size_t i = span.first; i < span.end; i++)
		phases_weigh(trials->phases, trials_at(trials, i)->experiment, &sightings);
	return sightings;
}

static bool missed_target(const struct trials *trials, struct index_span span)
{
	struct sightings sightings = sightings_in(trials, span);

	return phases_missed(&sightings);
}

static double doubt_of(const struct trials *trials, const struct band *band)
{
	struct estimate gain = shape_widen(trials, band->span, ANALYSIS_SHOWN_SPEEDUP,
					   estimate_scale(band->slope, ANALYSIS_SHOWN_SPEEDUP));

	return gain.high - gain.low;
}

/* A wider band has less scatter, but leaves more to the curve's shape. */
static struct band nearest_band(const struct gauge *gauge, struct band all)
{
	double least_doubt = doubt_of(gauge->trials, &all);
	struct band best = all;
	uint32_t total = all.span.end - all.span.first, last_count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(reaches); i++) {
		struct band band = { .span = within(gauge->trials, all.span, reaches[i]) };
		uint32_t count = band.span.end - band.span.first;
		double doubt;

		if (count == total)
			break;
		if (count == last_count || (reaches[i] && count < ENOUGH_TRIALS) ||
		    missed_target(gauge->trials, band.span) || !find_slope(gauge, &band))
			continue;
		if (!reaches[i] && count >= ENOUGH_TRIALS && count >= ENOUGH_SHARE * total)
			return band;
		last_count = count;
		doubt = doubt_of(gauge->trials, &band);
		if (doubt < least_doubt) {
			least_doubt = doubt;
			best = band;
		}
	}
	return best;
}

/* The share of the time in which the target may have been on a stack, unseen. */
static double unseen_share(const struct trials *trials, struct index_span span)
{
	double deep = 0, expected = 0;

	for (size_t i = span.first; i < span.end; i++) {
		deep += (double)trials_experiment(trials, i)->deep_ns;
		expected += trials_at(trials, i)->expected;
	}
	return deep > 0 ? fmin(deep / expected, 1) : 0;
}

static bool is_partly_seen(const struct trials *trials, struct index_span span)
{
	for (size_t i = span.first; i < span.end; i++) {
		if (trials_experiment(trials, i)->is_partly_seen)
			return true;
	}
	return false;
}

static struct disturbance disturbance_of(const struct trials *trials, struct index_span span)
{
	double paused = 0, all = 0, queued = 0, selected = 0, sampled = 0;

	for (size_t i = span.first; i < span.end; i++) {
		const struct experiment *experiment = trials_experiment(trials, i);

		paused += (double)experiment->paused_ns;
		all += fmax((double)experiment->paused_ns + (double)experiment->sampled_ns,
			    (double)experiment->real_duration_ns);
		queued += (double)experiment->queued_ns;
		selected += (double)experiment->selected_ns;
		sampled += (double)experiment->sampled_ns;
	}
	return (struct disturbance){
		.paused = paused > 0 ? paused / all : 0,
		.queued = queued > 0 ? queued / (queued + sampled) : 0,
		.selected = sampled > 0 ? fmin(selected / sampled, 1) : 0,
	};
}

static struct estimate phase_of(const struct gauge *gauge, struct index_span span)
{
	struct sightings own = sightings_in(gauge->trials, span);

	return phases_share(&own, &gauge->sightings);
}

/* The slope of @band over the whole run. */
static struct estimate over_run(const struct gauge *gauge, const struct band *band)
{
	struct estimate phase = phase_of(gauge, band->span);
	struct estimate slope = estimate_scale(band->slope, phase.value);
	double by_least = band->slope.value * phase.low, by_most = band->slope.value * phase.high;

	slope.low = slope.value - hypot(slope.value - slope.low, slope.value - fmin(by_least, by_most));
	slope.high = slope.value + hypot(slope.high - slope.value, fmax(by_least, by_most) - slope.value);
	slope.high += unseen_share(gauge->trials, band->span);
	return slope;
}

static GArray *trace_curve(const struct gauge *gauge, struct index_span line)
{
	const struct trials *trials = gauge->trials;
	GArray *curve = g_array_new(FALSE, FALSE, sizeof(struct curve_point));
	struct curve_point point = {
		.experiments = trials->own_baselines[trials_at(trials, line.first)->target],
	};
	struct band band = { .span = { line.first, line.first } };

	g_array_append_val(curve, point);
	while (trials_next_speedup(trials, line, &band.span)) {
		/* At a single speedup, slope * speedup is 1 - period / baseline period. */
		if (!find_slope(gauge, &band))
			continue;
		point.speedup = trial_speedup(trials_at(trials, band.span.first));
		point.gain = estimate_scale(over_run(gauge, &band), point.speedup);
		point.gain = estimate_widen(point.gain, method_error(point.gain.value, point.speedup,
								     disturbance_of(trials, band.span)));
		point.experiments = band.span.end - band.span.first;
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

static struct estimate with_all_errors(const struct trials *trials, struct index_span span,
				       struct estimate gain, double method_margin)
{
	return shape_widen(trials, span, ANALYSIS_SHOWN_SPEEDUP, estimate_widen(gain, method_margin));
}

bool gain_measure(const struct trials *trials, struct index_span line, const struct noise *pool,
		  bool interim, struct result *result)
{
	const struct gauge gauge = { trials, pool, sightings_in(trials, line) };
	struct band decisive = { .span = trials_decisive(trials, line) }, all = { .span = line }, near;
	struct evidence *evidence = &result->evidence;
	double least;

	if (!find_slope(&gauge, &decisive))
		return false;
	if (decisive.span.end == line.end || !find_slope(&gauge, &all))
		all = decisive;
	near = nearest_band(&gauge, decisive);
	if (!interim && missed_target(trials, near.span))
		return false;
	result->phase_share = phase_of(&gauge, near.span).value;
	result->slope = over_run(&gauge, &decisive);
	evidence->trials = near.span.end - near.span.first;
	evidence->all_trials = all.span.end - all.span.first;
	evidence->is_partly_seen = is_partly_seen(trials, all.span);
	evidence->gain = estimate_scale(over_run(&gauge, &near), ANALYSIS_SHOWN_SPEEDUP);
	evidence->on_line = estimate_scale(over_run(&gauge, &all), ANALYSIS_SHOWN_SPEEDUP);
	if (!interim) {
		evidence->method_error = method_error(evidence->gain.value, ANALYSIS_SHOWN_SPEEDUP,
						      disturbance_of(trials, near.span));
		result->curve = trace_curve(&gauge, decisive.span);
		result->observations = observe(trials, decisive.span, result->phase_share);
	}
	result->gain = with_all_errors(trials, near.span, evidence->gain, evidence->method_error);
	/* No shape of curve turns a sure gain at other speedups into none at all. */
	least = with_all_errors(trials, all.span, evidence->on_line, evidence->method_error).low;
	if (result->gain.low <= 0 && least > 0 && least < result->gain.value)
		result->gain.low = least;
	return true;
}
