/* SPDX-License-Identifier: GPL-2.0 */
/* What gains at some speedups leave open about the gain at another, whatever the curve's shape. */
#ifndef ANALYSIS_SHAPE_H
#define ANALYSIS_SHAPE_H

#include "analysis/estimate.h"
#include "analysis/trials.h"

/*
 * A straight line through the trials of @span reads @gain at @speedup. This widens its interval to
 * all that a bent curve could gain there. It changes nothing if they were all at @speedup.
 */
struct estimate shape_widen(const struct trials *trials, struct index_span span, double speedup,
			    struct estimate gain);

#endif
