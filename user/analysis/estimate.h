/* SPDX-License-Identifier: GPL-2.0 */
/* A value and its 95% interval. */
#ifndef ANALYSIS_ESTIMATE_H
#define ANALYSIS_ESTIMATE_H

#include <math.h>

struct estimate {
	double value;
	double low;
	double high;
};

static inline struct estimate estimate_scale(struct estimate estimate, double factor)
{
	return (struct estimate){
		estimate.value * factor, estimate.low * factor, estimate.high * factor,
	};
}

/* Adds an independent error, whose own interval reaches @margin each way. */
static inline struct estimate estimate_widen(struct estimate estimate, double margin)
{
	return (struct estimate){
		.value = estimate.value,
		.low = estimate.value - hypot(estimate.value - estimate.low, margin),
		.high = estimate.value + hypot(estimate.high - estimate.value, margin),
	};
}

/* Student's t at 97.5%, by its series in 1 / @freedom: within 1% from 2 degrees of freedom up. */
static inline double student_t(double freedom)
{
	double x = 1 / freedom;

	return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

#endif
