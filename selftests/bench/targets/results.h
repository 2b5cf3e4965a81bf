/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report's results by their targets. These are spelled as for --what-if, less the folders of a
 * line and the name of the profiled @program.
 */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "../accuracy/report.h"

#include <glib.h>

struct result {
	char *target;
	struct reading reading;	/* one that is the same as another has that one's rank */
	bool is_row;		/* of the report's table */
};

/* An array of struct result, in the report's order. Exits on failure. */
GArray *results_load(const char *profile, const char *program);

/* These return NULL if there is none. The first row has rank 1. */
const struct result *results_find(const GArray *results, const char *target);
const struct result *results_row(const GArray *results, unsigned int rank);

#endif
