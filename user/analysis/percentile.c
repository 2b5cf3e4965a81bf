// SPDX-License-Identifier: GPL-2.0
#include "analysis/percentile.h"

#include <math.h>

#include "analysis/mixture.h"

#define MIN_REQUESTS		30
#define MIN_TAIL_REQUESTS	5

/* How far a gain may lie below and above its estimate. */
struct margins {
	double below;
	double above;
};

/* Sums for the fit through the origin. */
struct sums {
	double weight;
	double gains;
	struct margins own;	/* squared, since each speedup has its own windows */
	struct margins shared;	/* not squared, since they may all have the same baselines */
};

unsigned int percentile_min_requests(enum measure measure)
{
	return MAX(MIN_REQUESTS, lround(MIN_TAIL_REQUESTS / measure_tail(measure)));
}

static bool is_enough(const struct trials *trials, const struct mixture *mixture)
{
	return mixture->parts->len >= PERCENTILE_MIN_WINDOWS &&
	       round(mixture_requests(mixture)) >= percentile_min_requests(trials->measure);
}

static void add_baselines(struct mixture *mixture, const struct trials *trials, struct index_span span,
			  double weight)
{
	for (size_t i = span.first; i < span.end; i++)
		mixture_add(mixture, trials->baseline_windows->pdata[i], weight);
}

static void add_gain(struct sums *sums, double speedup, double requests, struct estimate base,
		     struct estimate fast)
{
	double pull = speedup * requests, ratio = fast.value / base.value;

	sums->weight += pull * speedup;
	sums->gains += pull * (1 - ratio);
	sums->own.below += pow(pull * (fast.high - fast.value) / base.value, 2);
	sums->own.above += pow(pull * (fast.value - fast.low) / base.value, 2);
	/* The baseline divides, so one that may be far lower lets the gain fall steeply. */
	sums->shared.below += pull * (fast.value / fmax(base.low, base.value / 100) - ratio);
	sums->shared.above += pull * (ratio - fast.value / base.high);
}

static void add_speedup(struct sums *sums, const struct trials *trials, struct index_span span)
{
	double tail = measure_tail(trials->measure);
	struct mixture base, fast;

	mixture_init(&base, trials->profile);
	mixture_init(&fast, trials->profile);
	for (size_t i = span.first; i < span.end; i++) {
		const struct trial *trial = trials_at(trials, i);
		double nearby = trials_sum_baselines(trials, trial->baselines).visits;

		mixture_add(&fast, trial->window, 1);
		/* A trial's neighbours weigh as much as it does, so that drift cancels. */
		add_baselines(&base, trials, trial->baselines, trial->window->timed / nearby);
	}
	if (is_enough(trials, &base) && is_enough(trials, &fast))
		add_gain(sums, trial_speedup(trials_at(trials, span.first)),
			 mixture_requests(&fast), mixture_percentile(&base, tail),
			 mixture_percentile(&fast, tail));
	mixture_clear(&base);
	mixture_clear(&fast);
}

bool percentile_slope(const struct trials *trials, struct index_span span, struct estimate *slope)
{
	struct index_span alike = { span.first, span.first };
	struct sums sums = { 0 };

	while (trials_next_speedup(trials, span, &alike))
		add_speedup(&sums, trials, alike);
	if (sums.weight <= 0)
		return false;
	*slope = estimate_scale((struct estimate){
		.value = sums.gains,
		.low = sums.gains - hypot(sqrt(sums.own.below), sums.shared.below),
		.high = sums.gains + hypot(sqrt(sums.own.above), sums.shared.above),
	}, 1 / sums.weight);
	return true;
}

struct estimate percentile_baseline(const struct trials *trials)
{
	struct estimate ns = { NAN, NAN, NAN };
	struct mixture all;

	mixture_init(&all, trials->profile);
	add_baselines(&all, trials, (struct index_span){ 0, trials_count_baselines(trials) }, 1);
	if (is_enough(trials, &all))
		ns = mixture_percentile(&all, measure_tail(trials->measure));
	mixture_clear(&all);
	return ns;
}
