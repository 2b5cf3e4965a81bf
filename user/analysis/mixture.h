/* SPDX-License-Identifier: GPL-2.0 */
/* The histograms of many windows pooled into one, and its percentiles in nanoseconds. */
#ifndef ANALYSIS_MIXTURE_H
#define ANALYSIS_MIXTURE_H

#include <coz_abi.h>

#include "analysis/estimate.h"
#include "profile/profile.h"

struct mixture {
	const struct profile *profile;
	GArray *parts;
	GHashTable *indexes;	/* window -> its index in @parts + 1 */
	double counts[COZ_LATENCY_BUCKETS];
};

void mixture_init(struct mixture *mixture, const struct profile *profile);
void mixture_clear(struct mixture *mixture);

/* Each request of @window counts @weight times. Adding a window again adds to its weight. */
void mixture_add(struct mixture *mixture, const struct latency *window, double weight);

/* How many requests of equal weight would tell as much. */
double mixture_requests(const struct mixture *mixture);

/* The time that the share @tail of requests exceed. Its interval needs two windows or more. */
struct estimate mixture_percentile(const struct mixture *mixture, double tail);

#endif
