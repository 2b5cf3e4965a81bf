/* SPDX-License-Identifier: GPL-2.0 */
/* What a user reads in `cozctl report`. Every failure exits. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "estimate.h"

#include <jansson.h>
#include <stdbool.h>

/* The speedup of the report's gains, in percent. */
#define REPORT_SPEEDUP	50
#define STEEP_SPEEDUP	90

/* One row of the table. If the report leaves the line out, all but @verdict is 0. */
struct reading {
	unsigned int rank;
	double gain, low, high;
	const char *verdict;	/* or why there is no row */
	double steep_gain;	/* its curve's, at STEEP_SPEEDUP; NAN if that has no such point */
};

json_t *report_load(const char *profile);

/* Whether @location is @line, which is FILE:LINE with or without folders. */
bool report_is_at(const json_t *location, const char *line);

/* One of the report's "results". */
struct reading report_reading(const json_t *result, unsigned int rank);

/* The row of @line for @measure. */
struct reading report_read(const json_t *report, const char *line, const char *measure);

/* With the wider side of the interval as its margin. */
struct estimate reading_estimate(struct reading reading);

#endif
