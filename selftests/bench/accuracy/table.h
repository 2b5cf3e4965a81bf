/* SPDX-License-Identifier: GPL-2.0 */
/* The results as Markdown, printed as they come, and then summed up. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "report.h"
#include "subject.h"

#include <glib.h>

/* The arrays are at 50% and 90%. A gain that is NAN is counted as 0. */
struct row {
	const char *workload;
	struct reading report;
	struct estimate truth[MAX_SPEEDUPS], coz[MAX_SPEEDUPS];
};

/* Of the errors' sizes, in points. */
struct errors {
	unsigned int count;
	unsigned int close;
	unsigned int missing;
	double sum;
	double worst;
};

struct table {
	bool with_coz;
	GArray *half_widths;	/* double, of the report's intervals */
	unsigned int held;
	unsigned int false_verdicts;
	struct errors report, curve, coz[MAX_SPEEDUPS];
};

void table_start(struct table *table, bool with_coz);
void table_add(struct table *table, const struct row *row);
void table_finish(struct table *table);

#endif
