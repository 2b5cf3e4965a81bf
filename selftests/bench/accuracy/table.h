/* SPDX-License-Identifier: GPL-2.0 */
/* The results as Markdown, printed as they come, and then against the targets. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "estimate.h"

#include <stdbool.h>

/* A prediction whose value is NAN is shown as nothing, and counted as 0. */
struct row {
	const char *workload;
	bool fine;
	unsigned int speedup;
	struct estimate truth, ours, coz;
};

/* Of the errors' sizes, in points. */
struct errors {
	unsigned int count;
	unsigned int nothing;
	double sum;
	double worst;
};

struct table {
	bool with_coz;
	struct errors coarse, fine, ours, coz;
};

void table_start(struct table *table, bool with_coz);
void table_add(struct table *table, const struct row *row);
void table_finish(const struct table *table);

#endif
