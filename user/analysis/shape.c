// SPDX-License-Identifier: GPL-2.0
#include "analysis/shape.h"

#include <math.h>

/* At 100% the most convex curve could have been 0 all the way up. */
#define MOST_CONVEX_AT	0.95

/*
 * The most convex curve is that of threads which make visits side by side. One of them runs
 * 1 / (1 - speedup) times as fast, so the rate of visits grows with the odds of the speedup.
 */
static double along_convex(double gain, double from, double to)
{
	double growth;

	from = fmin(from, MOST_CONVEX_AT);
	gain = fmin(gain, from);
	growth = gain / (1 - gain) * (1 - from) / from * to / (1 - to);
	return growth / (1 + growth);
}

/*
 * The most concave one is flat: from @speedup up, which hides a larger gain, or from the start,
 * which promises one that isn't there. A loss has the same shapes, upside down.
 */
static struct estimate range_of(const struct trials *trials, struct index_span span, double speedup,
				double gain)
{
	double size = fabs(gain), weight = 0, flat_above = 0, flat_below = 0, convex = 0, least, most;
	struct index_span alike = { span.first, span.first };

	while (trials_next_speedup(trials, span, &alike)) {
		double tried = trial_speedup(trials_at(trials, alike.first));
		double there = size * tried / speedup, pull = 0;

		for (size_t i = alike.first; i < alike.end; i++)
			pull += tried * tried * trials_at(trials, i)->expected;
		weight += pull;
		if (tried == speedup)
			continue;
		*(tried > speedup ? &flat_above : &flat_below) += pull * (there - size);
		convex += pull * (along_convex(there, tried, speedup) - size);
	}
	least = size + fmin(fmin(flat_below, convex), 0) / weight;
	most = size + fmax(fmax(flat_above, convex), 0) / weight;
	return gain < 0 ? (struct estimate){ gain, -most, -least } :
			  (struct estimate){ gain, least, most };
}

struct estimate shape_widen(const struct trials *trials, struct index_span span, double speedup,
			    struct estimate gain)
{
	return (struct estimate){ gain.value, range_of(trials, span, speedup, gain.low).low,
				  range_of(trials, span, speedup, gain.high).high };
}
