// SPDX-License-Identifier: GPL-2.0
#include "estimate.h"

#include <math.h>

/* Student's t at 97.5%. Past the table, the series is within 0.5%. */
static double student_t(unsigned int freedom)
{
	static const double table[] = { NAN, 12.706, 4.303, 3.182, 2.776 };

	if (freedom < sizeof(table) / sizeof(*table))
		return table[freedom];
	return 1.96 + 2.372 / freedom + 2.823 / freedom / freedom;
}

void pairs_add(struct pairs *pairs, double base, double fast)
{
	pairs->count++;
	pairs->base += base;
	pairs->fast += fast;
	pairs->base_base += base * base;
	pairs->base_fast += base * fast;
	pairs->fast_fast += fast * fast;
}

/* A ratio of means, whose error comes from the residuals of fast = ratio × base. */
struct estimate pairs_ratio(const struct pairs *pairs)
{
	double ratio = pairs->fast / pairs->base;
	double squares = pairs->fast_fast - 2 * ratio * pairs->base_fast +
			 ratio * ratio * pairs->base_base;
	double error = sqrt(fmax(squares, 0) * pairs->count / (pairs->count - 1)) / pairs->base;

	return (struct estimate){ ratio, student_t(pairs->count - 1) * error };
}

struct estimate pairs_gain(const struct pairs *pairs)
{
	struct estimate ratio = pairs_ratio(pairs);

	return (struct estimate){ 1 - ratio.value, ratio.margin };
}

struct estimate estimate_gain(struct estimate base, struct estimate fast)
{
	double ratio = fast.value / base.value;

	return (struct estimate){ 1 - ratio, hypot(fast.margin, ratio * base.margin) / base.value };
}

struct estimate estimate_difference(struct estimate a, struct estimate b)
{
	return (struct estimate){ a.value - b.value, hypot(a.margin, b.margin) };
}
