/* SPDX-License-Identifier: GPL-2.0 */
/* Shares against slopes as Markdown, printed as they come, and then summed up. */
#ifndef BENCH_PATH_TABLE_H
#define BENCH_PATH_TABLE_H

#include "../accuracy/estimate.h"

enum run { RUN_DEFAULT, RUN_NO_PAUSE, NR_RUNS };

/* A share knows nothing of contention or of spinning, so only the first group has a target. */
enum group { GROUP_PLAIN, GROUP_CONTENTION, GROUP_SPINNING, NR_GROUPS };

struct row {
	const char *workload;
	struct estimate slope;
	double shares[NR_RUNS];		/* NAN if the report has no path */
};

struct errors {
	unsigned int count;
	double sum;
	double worst;
};

struct table {
	struct errors errors[NR_GROUPS][NR_RUNS];
};

void table_start(struct table *table);
void table_add(struct table *table, const struct row *row);
void table_finish(const struct table *table);

#endif
