/* SPDX-License-Identifier: GPL-2.0 */
/* What a gain is a gain in. Each is a time, and the gain is the share by which it falls. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include <stdbool.h>

enum measure {
	MEASURE_THROUGHPUT,	/* time per visit */
	MEASURE_LATENCY,	/* the mean */
	MEASURE_P50,
	MEASURE_P99,
	NR_MEASURES
};

static inline const char *measure_name(enum measure measure)
{
	static const char *const names[NR_MEASURES] = { "throughput", "latency", "p50", "p99" };

	return names[measure];
}

static inline bool measure_is_percentile(enum measure measure)
{
	return measure == MEASURE_P50 || measure == MEASURE_P99;
}

/* The share of requests that take longer than a percentile. */
static inline double measure_tail(enum measure measure)
{
	return measure == MEASURE_P50 ? 0.5 : 0.01;
}

#endif
