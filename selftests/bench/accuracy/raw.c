// SPDX-License-Identifier: GPL-2.0
#include "raw.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The sum of durations over the sum of visits. Durations that wrapped below zero are left out. */
static struct estimate period_at(char **lines, unsigned int percent)
{
	struct pairs sums = {};
	uint64_t duration, visits;
	double speedup;

	for (char **line = lines; line[0] && line[1]; line++)
		if (sscanf(line[0], "experiment selected=%*[^\t] speedup=%lf duration=%" SCNu64,
			   &speedup, &duration) == 2 &&
		    sscanf(line[1], "throughput-point name=%*[^\t] delta=%" SCNu64, &visits) == 1 &&
		    lround(100 * speedup) == percent && duration <= INT64_MAX)
			pairs_add(&sums, visits, duration);
	return sums.base ? pairs_ratio(&sums) : (struct estimate){ NAN, NAN };
}

void raw_gains(const char *text, const struct speedups *speedups, struct estimate *gains)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (unsigned int i = 0; i < speedups->count; i++)
		gains[i] = estimate_gain(period_at(lines, 0),
					 period_at(lines, speedups->percent[i]));
}
