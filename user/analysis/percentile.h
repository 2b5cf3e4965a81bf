/* SPDX-License-Identifier: GPL-2.0 */
/* Gains in a percentile of latency, from pooled histograms. docs/latency.md gives the method. */
#ifndef ANALYSIS_PERCENTILE_H
#define ANALYSIS_PERCENTILE_H

#include "analysis/estimate.h"
#include "analysis/trials.h"

/* What one speedup of a line needs, and its baselines too. */
#define PERCENTILE_MIN_WINDOWS	3
unsigned int percentile_min_requests(enum measure measure);

/* Like fit_slope(). Speedups with too few requests are left out; false if that is all of them. */
bool percentile_slope(const struct trials *trials, struct index_span span, struct estimate *slope);

/* The percentile over all baselines, in nanoseconds; NAN if they hold too few requests. */
struct estimate percentile_baseline(const struct trials *trials);

#endif
