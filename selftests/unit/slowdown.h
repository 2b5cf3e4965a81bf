/* SPDX-License-Identifier: GPL-2.0 */
/* What --max-slowdown promises to bound, worked out from a record of every millisecond. */
#ifndef SELFTESTS_SLOWDOWN_H
#define SELFTESTS_SLOWDOWN_H

#include <glib.h>

#define SPAN_MS	10000

/* In percent, over any 10 s. */
static inline double worst_slowdown(const double *lost_ns, size_t length_ms)
{
	double lost = 0, worst = 0;

	for (size_t i = 0; i < length_ms; i++) {
		lost += lost_ns[i] - (i >= SPAN_MS ? lost_ns[i - SPAN_MS] : 0);
		worst = MAX(worst, lost);
	}
	return 100 * worst / (SPAN_MS * 1e6 - worst);
}

#endif
