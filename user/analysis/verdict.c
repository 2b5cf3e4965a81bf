// SPDX-License-Identifier: GPL-2.0
#include "analysis/verdict.h"

#include <math.h>

/* The chance that a whole profile of pure noise calls some line worth optimising. */
#define FALSE_ALARMS	0.025
#define TAIL_95		0.025
/* An interval rests on a line's own experiments, and on at least this much of the pooled noise. */
#define POOLED_FREEDOM	5

/* A slope under the first is not worth the trouble, and one surely under the second is no effect. */
#define LEAST_SLOPE	0.02
#define SLIGHT_SLOPE	0.05

/* By how much a bend must lower chi squared. */
#define BEND_EVIDENCE	9
#define BEND_STEP	0.05
#define MIN_PARABOLA_POINTS 5
#define LEAST_MARGIN	1e-3

static double normal_quantile(double tail)
{
	double low = 0, high = 10;

	for (int i = 0; i < 40; i++) {
		double middle = (low + high) / 2;

		*(erfc(middle / M_SQRT2) / 2 > tail ? &low : &high) = middle;
	}
	return low;
}

/* Student's t for the normal quantile @z, by Wallace's approximation, which holds in far tails. */
static double student_quantile(double z, double freedom)
{
	double scaled = z * (8 * freedom + 3) / (8 * freedom + 1);

	return sqrt(freedom * expm1(scaled * scaled / freedom));
}

static double trials_of(const struct result *result)
{
	return result->experiments - g_array_index(result->curve, struct curve_point, 0).experiments;
}

static enum verdict judge(struct estimate slope, struct estimate sure)
{
	if (sure.low > 0 && slope.value >= LEAST_SLOPE)
		return VERDICT_WORTH_OPTIMISING;
	if (sure.high < 0 && slope.value <= -LEAST_SLOPE)
		return VERDICT_CONTENTION;
	return slope.high < SLIGHT_SLOPE ? VERDICT_NO_EFFECT : VERDICT_TOO_LITTLE_DATA;
}

static double weight_of(const struct curve_point *point)
{
	return pow(fmax((point->gain.high - point->gain.low) / 4, LEAST_MARGIN), -2);
}

/* Fits gain = *@slope * min(speedup, @bend), and returns how much of chi squared that explains. */
static double fit_bend(const GArray *curve, double bend, double *slope)
{
	double products = 0, squares = 0;

	for (unsigned int i = 1; i < curve->len; i++) {
		const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
		double speedup = fmin(point->speedup, bend);

		products += speedup * point->gain.value * weight_of(point);
		squares += speedup * speedup * weight_of(point);
	}
	*slope = squares > 0 ? products / squares : 0;
	return *slope * products;
}

/* The same for gain = a * speedup + b * speedup^2, which gives its *@gain at the shown speedup. */
static double fit_parabola(const GArray *curve, double *gain)
{
	double s2 = 0, s3 = 0, s4 = 0, sg = 0, s2g = 0, determinant, a, b;

	for (unsigned int i = 1; i < curve->len; i++) {
		const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
		double s = point->speedup, weight = weight_of(point);

		s2 += weight * s * s;
		s3 += weight * s * s * s;
		s4 += weight * s * s * s * s;
		sg += weight * s * point->gain.value;
		s2g += weight * s * s * point->gain.value;
	}
	determinant = s2 * s4 - s3 * s3;
	if (curve->len <= MIN_PARABOLA_POINTS || determinant <= 0)
		return 0;
	a = (sg * s4 - s2g * s3) / determinant;
	b = (s2g * s2 - sg * s3) / determinant;
	/* One that turns down again is no gentle bend, but a stray window or a plateau. */
	if (a + 2 * b * g_array_index(curve, struct curve_point, curve->len - 1).speedup <= 0)
		return 0;
	*gain = (a + b * ANALYSIS_SHOWN_SPEEDUP) * ANALYSIS_SHOWN_SPEEDUP;
	return a * sg + b * s2g;
}

/* Only one that explains more than *@best, which it then raises. */
static struct observation find_plateau(const GArray *curve, double *best)
{
	struct observation plateau = { 0 };
	double slope, first, last;

	if (curve->len < 3)
		return plateau;
	first = g_array_index(curve, struct curve_point, 1).speedup;
	last = g_array_index(curve, struct curve_point, curve->len - 1).speedup;
	/* Any bend below the first speedup fits as well as one at it. */
	for (int step = 0; first + (step + 1) * BEND_STEP < last; step++) {
		double bend = first + step * BEND_STEP, explained = fit_bend(curve, bend, &slope);

		if (explained > *best && slope > 0) {
			*best = explained;
			plateau = (struct observation){ bend, slope * bend };
		}
	}
	return plateau;
}

/* The gain at the shown speedup, from a line unless a plateau or a gentle bend fits far better. */
static double shape_curve(struct result *result)
{
	double slope, gain = 0, best = fit_bend(result->curve, 1, &slope) + BEND_EVIDENCE;
	struct observation plateau = find_plateau(result->curve, &best);

	result->plateau = plateau;
	if (fit_parabola(result->curve, &gain) > best + BEND_EVIDENCE && gain > 0)
		return gain;
	if (plateau.speedup > 0)
		return plateau.gain * fmin(ANALYSIS_SHOWN_SPEEDUP / plateau.speedup, 1);
	return result->slope.value * ANALYSIS_SHOWN_SPEEDUP;
}

static void reach_one(struct result *result, double strict_z, double usual_z)
{
	struct estimate slope = result->slope;
	double freedom = trials_of(result) + POOLED_FREEDOM, shown = ANALYSIS_SHOWN_SPEEDUP;
	double widening = student_quantile(strict_z, freedom) / student_quantile(usual_z, freedom);
	struct estimate sure = {
		.low = slope.value - widening * (slope.value - slope.low),
		.high = slope.value + widening * (slope.high - slope.value),
	};

	result->sure_slope = sure.low;
	result->verdict = judge(slope, sure);
	if (result->verdict == VERDICT_WORTH_OPTIMISING)
		shown = shape_curve(result) / slope.value;
	result->gain = estimate_scale(slope, shown);
}

void verdicts_reach(GArray *results)
{
	double strict_z = normal_quantile(FALSE_ALARMS / MAX(results->len, 1));
	double usual_z = normal_quantile(TAIL_95);

	for (unsigned int i = 0; i < results->len; i++)
		reach_one(&g_array_index(results, struct result, i), strict_z, usual_z);
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_TOO_LITTLE_DATA] = "too little data",
		[VERDICT_WORTH_OPTIMISING] = "worth optimising",
		[VERDICT_NO_EFFECT] = "no effect",
		[VERDICT_CONTENTION] = "contention",
	};

	return names[verdict];
}
