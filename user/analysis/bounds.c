// SPDX-License-Identifier: GPL-2.0
#include "analysis/bounds.h"

#include <math.h>

/* The error that counting samples implies weighs as much as this many trials' own scatter. */
#define COUNTING_WEIGHT		4.0
/* Samples added to every count, so that a line that got none is not thought to be exactly 0. */
#define UNSEEN_SAMPLES		1.0
#define USUAL_SAMPLE_NS		1e6

struct bounds {
	double least;
	double most;
	double margin;
};

/* The slope if pauses slowed the work down by @part of their length. */
static double slope_if(const struct trials *trials, struct index_span span, double part)
{
	double saved = 0, weight = 0;

	for (size_t i = span.first; i < span.end; i++) {
		const struct trial *trial = trials_at(trials, i);
		double speedup = trial_speedup(trial);
		double unpaused = MAX(trial->real - part * trial->paused, 0);

		saved += speedup * (unpaused - trial->measured);
		weight += speedup * speedup * unpaused;
	}
	return weight > 0 ? saved / weight : -INFINITY;
}

/* Delay comes from samples, so @ceiling has an error of its own. This is its 95% margin. */
static double sampling_margin(const struct trials *trials, struct index_span span, double ceiling)
{
	double weight = 0, scatter = 0, counted = 0, selected = 0, samples = 0, largest = 0;
	double count = span.end - span.first, freedom = count - 1 + COUNTING_WEIGHT;
	double sample_ns, counting;

	for (size_t i = span.first; i < span.end; i++) {
		const struct trial *trial = trials_at(trials, i);
		double speedup = trial_speedup(trial), square = speedup * speedup;
		double residual = trial->real * (1 - ceiling * speedup) - trial->measured;

		weight += square * trial->real;
		scatter += square * residual * residual;
		counted += square * square * trial->selected;
		selected += trial->selected;
		samples += trial->samples;
		largest = MAX(largest, square);
	}
	sample_ns = samples > 0 && selected > 0 ? selected / samples : USUAL_SAMPLE_NS;
	counting = COUNTING_WEIGHT * counted * sample_ns;
	return student_t(freedom) / weight *
	       sqrt((count * scatter + counting) / freedom +
		    UNSEEN_SAMPLES * pow(largest * sample_ns, 2));
}

static bool find_bounds(const struct trials *trials, struct index_span span, struct bounds *bounds)
{
	for (size_t i = span.first; i < span.end; i++)
		if (trials_at(trials, i)->real <= 0)
			return false;
	bounds->most = slope_if(trials, span, 0);
	bounds->least = fmin(slope_if(trials, span, 1), bounds->most);
	bounds->margin = sampling_margin(trials, span, bounds->most);
	return true;
}

void bounds_confine(const struct trials *trials, struct index_span span, struct estimate *slope)
{
	struct bounds bounds;
	double shift;

	if (!find_bounds(trials, span, &bounds))
		return;
	shift = CLAMP(slope->value, bounds.least, bounds.most) - slope->value;
	slope->value += shift;
	slope->low = CLAMP(slope->low + shift, bounds.least - bounds.margin,
			   bounds.most - bounds.margin);
	slope->high = CLAMP(slope->high + shift, bounds.least + bounds.margin,
			    bounds.most + bounds.margin);
}
