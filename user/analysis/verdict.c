// SPDX-License-Identifier: GPL-2.0
#include "analysis/verdict.h"

#include <math.h>

#include "analysis/plateau.h"

/* The chance that a whole profile of pure noise calls some line worth optimising. */
#define FALSE_ALARMS	0.025
#define TAIL_95		0.025
/* An interval rests on a line's own experiments, and on at least this much of the pooled noise. */
#define POOLED_FREEDOM	5

/* A gain under the first is not worth the trouble, and one surely within the second is no effect. */
#define LEAST_GAIN	0.01
#define SLIGHT_GAIN	0.025

/* Of the normal distribution: for one 95% interval, and given how many results there are. */
struct quantiles {
	double usual;
	double strict;
};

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
	if (sure.low > 0 && gain.low > 0 && gain.value >= LEAST_GAIN)
		return REASON_SURE_GAIN;
	if (sure.high < 0 && gain.value <= -LEAST_GAIN)
		return REASON_SURE_LOSS;
	if (gain.high >= SLIGHT_GAIN)
		return REASON_POSSIBLE_GAIN;
	if (gain.low <= -SLIGHT_GAIN)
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
		[REASON_PARTLY_SEEN] = VERDICT_TOO_LITTLE_DATA,
		[REASON_SLIGHT_GAIN] = VERDICT_NO_EFFECT,
		[REASON_CHANCE_GAIN] = VERDICT_NO_EFFECT,
		[REASON_NEAR_ZERO] = VERDICT_NO_EFFECT,
		[REASON_POSSIBLE_LOSS] = VERDICT_TOO_LITTLE_DATA,
		[REASON_SURE_LOSS] = VERDICT_CONTENTION,
	};

	result->reason = reason;
	result->verdict = verdicts[reason];
}

/* Widens the errors of chance in @gain, which rests on @trials, from @z's usual to its strict. */
static struct estimate stretch(struct estimate gain, unsigned int trials, struct quantiles z)
{
	double freedom = trials + POOLED_FREEDOM;
	double factor = student_quantile(z.strict, freedom) / student_quantile(z.usual, freedom);

	return (struct estimate){ gain.value, gain.value - factor * (gain.value - gain.low),
				  gain.value + factor * (gain.high - gain.value) };
}

/*
 * A curve's shape changes the size of a gain, but not its sign, so it has no part in this. Trials at
 * other speedups can make a gain surer, but never larger.
 */
static struct estimate sure_gain(const struct evidence *evidence, struct quantiles z)
{
	struct estimate own = stretch(evidence->gain, evidence->trials, z);
	struct estimate on_line = stretch(evidence->on_line, evidence->all_trials, z);

	own.low = fmax(own.low, fmin(on_line.low, own.value));
	return estimate_widen(own, evidence->method_error);
}

double verdict_least_gain(const struct evidence *evidence)
{
	return sure_gain(evidence, (struct quantiles){ 1, 1 }).low;
}

static void reach_one(struct result *result, struct quantiles z)
{
	struct estimate sure = sure_gain(&result->evidence, z);

	result->sure_gain = sure.low;
	decide(result, judge(result->gain, sure));
	if (result->verdict == VERDICT_NO_EFFECT && result->evidence.is_partly_seen)
		decide(result, REASON_PARTLY_SEEN);
	if (result->verdict == VERDICT_WORTH_OPTIMISING)
		result->plateau = plateau_find(result->curve);
}

void verdicts_reach(GArray *results)
{
	struct quantiles z = {
		.usual = normal_quantile(TAIL_95),
		.strict = normal_quantile(FALSE_ALARMS / MAX(results->len, 1)),
	};

	for (unsigned int i = 0; i < results->len; i++)
		reach_one(&g_array_index(results, struct result, i), z);
}

void verdicts_await_checks(GArray *results, const struct profile *profile)
{
	for (unsigned int i = 0; i < results->len; i++) {
		struct result *result = &g_array_index(results, struct result, i);

		if (result->reason == REASON_SURE_GAIN && result->measure == MEASURE_THROUGHPUT &&
		    profile_rate_is_unchecked(profile, result->point))
			decide(result, REASON_UNCHECKED_RATE);
	}
}

const char *verdict_reason(enum reason reason)
{
	static const char *const reasons[] = {
		[REASON_SURE_GAIN] = "a sure gain of 1% or more",
		[REASON_UNCHECKED_RATE] = "a rate limit has not been ruled out",
		[REASON_POSSIBLE_GAIN] = "it may gain 2.5% or more, but that is not sure",
		[REASON_PARTLY_SEEN] = "its runtime may hide its time, as where it is inlined",
		[REASON_SLIGHT_GAIN] = "a sure gain, but under the 1% that is worth optimising",
		[REASON_CHANCE_GAIN] = "under 2.5%, and with so many results it may be chance",
		[REASON_NEAR_ZERO] = "within 2.5% of 0, and no sure gain or loss of 1%",
		[REASON_POSSIBLE_LOSS] = "it may lose 2.5% or more, but that is not sure",
		[REASON_SURE_LOSS] = "a sure loss of 1% or more",
	};

	return reasons[reason];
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
