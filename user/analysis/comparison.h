/* SPDX-License-Identifier: GPL-2.0 */
/* Two analyses of one program, from before and after a change. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/analysis.h"

enum change {
	CHANGE_UNCLEAR,
	CHANGE_FASTER,
	CHANGE_SLOWER,
};

struct comparison_side {
	const struct analysis *analysis;
	double baseline_ns;
	const struct result *bottleneck;	/* NULL if nothing is worth optimising */
};

struct comparison {
	const char *point;
	enum measure measure;
	struct comparison_side before;
	struct comparison_side after;
	struct estimate gain;			/* between the baselines */
	enum change change;
	/* The earlier bottleneck's file and line in the later ranking, whatever the build; or NULL. */
	const struct result *same_line;
};

/* A new array of struct comparison: one for each point and measure that has baselines in both. */
GArray *comparisons_new(const struct analysis *before, const struct analysis *after);

#endif
