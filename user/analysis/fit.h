/* SPDX-License-Identifier: GPL-2.0 */
/* Fits gain = slope * speedup to a span of trials. docs/report.md gives the method. */
#ifndef ANALYSIS_FIT_H
#define ANALYSIS_FIT_H

#include "analysis/estimate.h"
#include "analysis/trials.h"

/* Adds the scatter of @span at each of its speedups to @pool. */
void fit_pool_noise(const struct trials *trials, struct index_span span, struct noise *pool);

/* False if the trials hold no visits, or @pool is too small to judge them by. */
bool fit_slope(const struct trials *trials, struct index_span span, const struct noise *pool,
	       struct estimate *slope);

/* The period at 0% speedup. Its interval takes in any drift, and needs two baselines. */
struct estimate fit_baseline(const struct trials *trials);

#endif
