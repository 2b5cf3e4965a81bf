// SPDX-License-Identifier: GPL-2.0
#include "analysis/verdict.h"

#include <math.h>

#include "analysis/plateau.h"

/* The chance that a whole profile of pure noise calls some line worth optimising. */
#define FALSE_ALARMS	0.025
#define TAIL_95		0.025
/* An interval rests on a line's own experiments, and on at least this much of the pooled noise. */
#define POOLED_FREEDOM	5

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

static enum reason judge(struct estimate gain, struct estimate sure)
{
	if (sure.low > 0 && gain.value >= VERDICT_LEAST_GAIN)
		return REASON_SURE_GAIN;
	if (sure.high < 0 && gain.value <= -VERDICT_LEAST_GAIN)
		return REASON_SURE_LOSS;
	if (gain.high >= VERDICT_SLIGHT_GAIN)
		return REASON_POSSIBLE_GAIN;
	if (gain.low <= -VERDICT_SLIGHT_GAIN)
		return REASON_POSSIBLE_LOSS;
	if (gain.low <= 0)
		return REASON_NEAR_ZERO;
	return sure.low > 0 ? REASON_SLIGHT_GAIN : REASON_CHANCE_GAIN;
}

static void decide(struct result *result, enum reason reason)
{
	static const enum verdict verdicts[] = {
		[REASON_SURE_GAIN] = VERDICT_WORTH_OPTIMISING,
		[REASON_UNCHECKED_RATE] = VERDICT_TOO_LITTLE_DATA,
		[REASON_POSSIBLE_GAIN] = VERDICT_TOO_LITTLE_DATA,
		[REASON_SLIGHT_GAIN] = VERDICT_NO_EFFECT,
		[REASON_CHANCE_GAIN] = VERDICT_NO_EFFECT,
		[REASON_NEAR_ZERO] = VERDICT_NO_EFFECT,
		[REASON_POSSIBLE_LOSS] = VERDICT_TOO_LITTLE_DATA,
		[REASON_SURE_LOSS] = VERDICT_CONTENTION,
	};

	result->reason = reason;
	result->verdict = verdicts[reason];
}

static struct estimate stretch(struct estimate gain, double factor)
{
	return (struct estimate){ gain.value, gain.value - factor * (gain.value - gain.low),
				  gain.value + factor * (gain.high - gain.value) };
}

/* Other trials can make a gain surer, but never larger. */
double verdict_least_gain(const struct evidence *evidence, double widening)
{
	struct estimate own = stretch(evidence->gain, widening);

	own.low = fmax(own.low, fmin(stretch(evidence->on_line, widening).low, own.value));
	return estimate_widen(own, evidence->method_error).low;
}

/* A curve's shape changes the size of a gain, but not its sign, so it has no part in @sure. */
static void reach_one(struct result *result, double strict_z, double usual_z)
{
	const struct evidence *evidence = &result->evidence;
	double freedom = evidence->trials + POOLED_FREEDOM;
	double widening = student_quantile(strict_z, freedom) / student_quantile(usual_z, freedom);
	struct estimate sure = estimate_widen(stretch(evidence->gain, widening),
					      evidence->method_error);

	result->sure_gain = verdict_least_gain(evidence, widening);
	decide(result, judge(result->gain, sure));
	if (result->verdict == VERDICT_WORTH_OPTIMISING)
		result->plateau = plateau_find(result->curve);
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
