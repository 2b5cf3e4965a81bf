// SPDX-License-Identifier: GPL-2.0
#include "analysis/plateau.h"

#include <math.h>

/* By how much a bend must lower chi squared. */
#define BEND_EVIDENCE	9
#define BEND_STEP	0.05

static const struct curve_point *point_at(const GArray *curve, size_t index)
{
	return &g_array_index(curve, struct curve_point, index);
}

static double weight_of(const struct curve_point *point)
{
	return pow((point->gain.high - point->gain.low) / 4, -2);
}

/* Fits gain = *@slope * min(speedup, @bend), and returns the chi squared that is left. */
static double fit_bend(const GArray *curve, double bend, double *slope)
{
	double products = 0, squares = 0, gains = 0;

	for (unsigned int i = 1; i < curve->len; i++) {
		const struct curve_point *point = point_at(curve, i);
		double speedup = fmin(point->speedup, bend), weight = weight_of(point);

		products += weight * speedup * point->gain.value;
		squares += weight * speedup * speedup;
		gains += weight * point->gain.value * point->gain.value;
	}
	*slope = squares > 0 ? products / squares : 0;
	return gains - *slope * products;
}

struct observation plateau_find(const GArray *curve)
{
	struct observation plateau = { 0 };
	double slope, first, last, best;

	if (curve->len < 3)
		return plateau;
	/* It must fit, and not merely beat a straight line: a gentle bend does that too. */
	best = fmin(fit_bend(curve, 1, &slope) - BEND_EVIDENCE, BEND_EVIDENCE + 2.0 * curve->len);
	/* Any bend below the first speedup fits as well as one at it. Two points show a flat. */
	first = point_at(curve, 1)->speedup;
	last = point_at(curve, curve->len - 2)->speedup;
	for (int step = 0; first + (step - 0.5) * BEND_STEP < last; step++) {
		double bend = first + step * BEND_STEP, left = fit_bend(curve, bend, &slope);

		if (left < best && slope > 0) {
			best = left;
			plateau = (struct observation){ bend, slope * bend };
		}
	}
	return plateau;
}
