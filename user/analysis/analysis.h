/* SPDX-License-Identifier: GPL-2.0 */
/* What each target is worth to each progress point. Gains and speedups are fractions. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "analysis/result.h"

/* To be ranked, a target needs this many experiments above 0%, and its point this many at 0%. */
#define ANALYSIS_MIN_TRIALS	3
#define ANALYSIS_MIN_BASELINES	2

/* What one measure of a point rests on. */
struct ranking {
	double baseline_ns;		/* the measure at 0% speedup, or NAN */
	double baseline_margin_ns;	/* of its 95% interval */
	size_t experiments;		/* 0 if the profile doesn't have this measure */
	size_t baselines;
	size_t unmatched;		/* experiments left out for lack of a baseline */
	size_t ranked_targets;
	size_t thin_targets;		/* tried, but too seldom to rank */
};

struct point_summary {
	const char *name;
	struct ranking rankings[NR_MEASURES];
};

struct analysis {
	const struct profile *profile;	/* borrowed */
	GArray *results;		/* struct result, by measure and then in rank order */
	GArray *points;			/* struct point_summary, by number */
	struct attributions *attributions;
};

struct analysis *analysis_new(const struct profile *profile);

/* For planning: one ranking alone, with no curves, and taking a target from its first trial on. */
struct analysis *analysis_new_interim(const struct profile *profile, uint32_t point,
				      enum measure measure);

void analysis_free(struct analysis *analysis);

/* Fails, saying why and what to do, if nothing could be ranked. */
bool analysis_check(const struct analysis *analysis, GError **err);

/* The number of the point, or -1. */
int analysis_find_point(const struct analysis *analysis, const char *name);

/* A new array of the results for @point and @measure, best first, less those that only wait. */
GPtrArray *analysis_ranking(const struct analysis *analysis, uint32_t point, enum measure measure);

/* Of the first of a ranking. */
static inline bool analysis_recommends(const struct result *best)
{
	return best->verdict == VERDICT_WORTH_OPTIMISING && best->code->may_lead;
}

static inline const struct result *analysis_result(const struct analysis *analysis, size_t index)
{
	return &g_array_index(analysis->results, struct result, index);
}

static inline const struct point_summary *analysis_point(const struct analysis *analysis,
							 size_t point)
{
	return &g_array_index(analysis->points, struct point_summary, point);
}

#endif
