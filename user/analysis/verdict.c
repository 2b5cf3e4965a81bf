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

/* Fits gain = *@slope * min(speedup, @bend), and returns how much of chi squared that explains. */
static double fit_bend(const GArray *curve, double bend, double *slope)
{
	double products = 0, squares = 0;

	for (unsigned int i = 1; i < curve->len; i++) {
		const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
		double error = fmax((point->gain.high - point->gain.low) / 4, LEAST_MARGIN);
		double speedup = fmin(point->speedup, bend);

		products += speedup * point->gain.value / (error * error);
		squares += speedup * speedup / (error * error);
	}
	*slope = squares > 0 ? products / squares : 0;
	return *slope * products;
}

static struct observation find_plateau(const GArray *curve)
{
	struct observation plateau = { 0 };
	double slope, first, last, best = fit_bend(curve, 1, &slope) + BEND_EVIDENCE;

	if (curve->len < 3)
		return plateau;
	first = g_array_index(curve, struct curve_point, 1).speedup;
	last = g_array_index(curve, struct curve_point, curve->len - 1).speedup;
	/* Any bend below the first speedup fits as well as one at it. */
	for (int step = 0; first + (step + 1) * BEND_STEP < last; step++) {
		double bend = first + step * BEND_STEP, explained = fit_bend(curve, bend, &slope);

		if (explained > best && slope > 0) {
			best = explained;
			plateau = (struct observation){ bend, slope * bend };
		}
	}
	return plateau;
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
		result->plateau = find_plateau(result->curve);
	if (result->plateau.speedup > 0)
		shown = result->plateau.gain * fmin(shown / result->plateau.speedup, 1) / slope.value;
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
