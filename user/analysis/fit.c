// SPDX-License-Identifier: GPL-2.0
#include "analysis/fit.h"

#include <math.h>

/* The pooled noise counts for as much as this many of a line's own experiments. */
#define POOL_WEIGHT	6.0
#define MIN_FREEDOM	2.0

struct fit {
	const struct trials *trials;
	struct index_span span;
	double weight;		/* the sum of speedup^2 * expected */
	double slope;
};

/* At the baseline @at, the pull of each baseline on the slope changes by @change. */
struct edge {
	uint32_t at;
	double change;
};

/* A trial's variance is taken to grow with its length. */
static double length_of(const struct trial *trial)
{
	return MAX(MAX(trial->expected, fabs(trial->measured)), 1);
}

static double fitted_time(const struct fit *fit, const struct trial *trial)
{
	return trial->expected * (1 - fit->slope * trial_speedup(trial));
}

static bool fit_init(struct fit *fit, const struct trials *trials, struct index_span span)
{
	double saved = 0;

	*fit = (struct fit){ .trials = trials, .span = span };
	for (size_t i = span.first; i < span.end; i++) {
		const struct trial *trial = trials_at(fit->trials, i);
		double speedup = trial_speedup(trial);

		saved += speedup * (trial->expected - trial->measured);
		fit->weight += speedup * speedup * trial->expected;
	}
	if (fit->weight <= 0)
		return false;
	fit->slope = saved / fit->weight;
	return true;
}

static void pool_scatter(const struct trials *trials, struct index_span span, struct noise *pool)
{
	struct fit fit;

	if (!fit_init(&fit, trials, span))
		return;
	for (size_t i = span.first; i < span.end; i++) {
		const struct trial *trial = trials_at(trials, i);
		double residual = trial->measured - fitted_time(&fit, trial);

		pool->squares += residual * residual / length_of(trial);
	}
	pool->freedom += span.end - span.first - 1;
}

void fit_pool_noise(const struct trials *trials, struct index_span span, struct noise *pool)
{
	struct index_span alike = { span.first, span.first };
	unsigned int speedups = 0;

	while (trials_next_speedup(trials, span, &alike))
		speedups++;
	/* A curve's bend is no noise, but only trials that share a speedup can tell them apart. */
	if (2 * speedups > span.end - span.first) {
		pool_scatter(trials, span, pool);
		return;
	}
	for (alike.end = span.first; trials_next_speedup(trials, span, &alike);)
		pool_scatter(trials, alike, pool);
}

static double pool_weight(const struct noise *pool)
{
	return MIN(POOL_WEIGHT, pool->freedom);
}

/* The variance of the slope's numerator that comes from the trials themselves. */
static double trial_variance(const struct fit *fit, const struct noise *pool)
{
	double own = 0, pooled = 0, freedom = fit->span.end - fit->span.first - 1;

	for (size_t i = fit->span.first; i < fit->span.end; i++) {
		const struct trial *trial = trials_at(fit->trials, i);
		double square = trial_speedup(trial) * trial_speedup(trial);
		double residual = trial->measured - fitted_time(fit, trial);
		double leverage = square * trial->expected / fit->weight;

		/* A trial draws the fit toward itself, which hides this much of its error. */
		own += square * residual * residual / MAX(1 - leverage, 1e-6);
		pooled += square * length_of(trial) * pool->squares / pool->freedom;
	}
	/* Quiet baselines and neighbours are no reason to trust a target that scatters. */
	return fmax((freedom * own + pool_weight(pool) * pooled) / (freedom + pool_weight(pool)),
		    freedom > 0 ? own : 0);
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return (a->at > b->at) - (a->at < b->at);
}

/* The rest of it. Trials share baselines, so each baseline's pulls add up before squaring. */
static double baseline_variance(const struct fit *fit, const struct noise *pool)
{
	g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
	const struct noise *own = &fit->trials->baseline_noise;
	double pull = 0, squares = 0;
	uint32_t from = 0;

	for (size_t i = fit->span.first; i < fit->span.end; i++) {
		const struct trial *trial = trials_at(fit->trials, i);
		double change = trial_speedup(trial) * fitted_time(fit, trial) /
				trials_sum_baselines(fit->trials, trial->baselines).time;
		struct edge pair[] = {
			{ trial->baselines.first, change }, { trial->baselines.end, -change },
		};

		g_array_append_vals(edges, pair, G_N_ELEMENTS(pair));
	}
	g_array_sort(edges, compare_edges);
	for (size_t i = 0; i < edges->len; i++) {
		struct edge edge = g_array_index(edges, struct edge, i);
		struct index_span stretch = { from, edge.at };

		squares += pull * pull * trials_sum_baselines(fit->trials, stretch).time;
		pull += edge.change;
		from = edge.at;
	}
	return squares * (own->squares + pool_weight(pool) * pool->squares / pool->freedom) /
	       (own->freedom + pool_weight(pool));
}

bool fit_slope(const struct trials *trials, struct index_span span, const struct noise *pool,
	       struct estimate *slope)
{
	struct fit fit;
	double margin;

	if (pool->freedom < MIN_FREEDOM || !fit_init(&fit, trials, span))
		return false;
	margin = student_t(span.end - span.first - 1 + pool_weight(pool)) *
		 sqrt(trial_variance(&fit, pool) + baseline_variance(&fit, pool)) / fit.weight;
	*slope = (struct estimate){ fit.slope, fit.slope - margin, fit.slope + margin };
	return true;
}

struct estimate fit_baseline(const struct trials *trials)
{
	uint32_t count = trials_count_baselines(trials);
	struct baseline_sums all = trials_sum_baselines(trials, (struct index_span){ 0, count });
	double period = all.visits > 0 ? all.time / all.visits : NAN, squares = 0, margin = NAN;

	for (uint32_t i = 0; i < count; i++) {
		struct baseline_sums one = trials_sum_baselines(trials, (struct index_span){ i, i + 1 });

		squares += pow(one.time - one.visits * period, 2);
	}
	if (count > 1 && all.visits > 0)
		margin = student_t(count - 1) * sqrt(squares * count / (count - 1)) / all.visits;
	return (struct estimate){ period, period - margin, period + margin };
}
