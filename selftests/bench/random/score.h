/* SPDX-License-Identifier: GPL-2.0 */
/* Sets the report's gains against the truth, as cells of a table and then as a summary. */
#ifndef BENCH_SCORE_H
#define BENCH_SCORE_H

#include "../accuracy/report.h"

#include <glib.h>

/* The headings of the cells that score_add() prints, and their alignments. */
#define SCORE_HEADINGS	" True | The report | Its verdict | Its error | Holds the truth |"
#define SCORE_COLUMNS	"--:|--:|---|--:|---|"

/* Starts zeroed. */
struct score {
	unsigned int count;
	double error_sum, worst_error;
	const char *worst;
	unsigned int held;	/* intervals with the truth in them */
	unsigned int met;	/* those, and the ones that reach the truth's own interval */
	GArray *half_widths;	/* one for each interval */
};

/* A target with no row counts as 0, and has no interval. */
void score_add(struct score *score, const char *name, struct estimate truth, struct reading reading);

/* Prints the summary, and frees what the score holds. */
void score_finish(struct score *score);

#endif
