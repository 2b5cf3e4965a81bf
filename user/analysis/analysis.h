/* SPDX-License-Identifier: GPL-2.0 */
/* What each target is worth to each progress point. Gains and speedups are fractions. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "analysis/path.h"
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
	size_t stalled;			/* and since the program was idle, stopped or frozen */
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
	struct critical_path **paths;	/* see analysis_path() */
};

struct analysis *analysis_new(const struct profile *profile);

/* For planning: one ranking alone, with no curves, and taking a target from its first trial on. */
struct analysis *analysis_new_interim(const struct profile *profile, uint32_t point,
				      enum measure measure);

void analysis_free(struct analysis *analysis);

/* Fails, saying why and what to do, if no gain could be ranked, nor a path of --no-pause's. */
bool analysis_check(const struct analysis *analysis, GError **err);

bool analysis_has_paths(const struct analysis *analysis);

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

/* NULL if the profile has none. An interim analysis must not be asked. */
static inline const struct critical_path *analysis_path(const struct analysis *analysis,
							size_t point, enum measure measure)
{
	return analysis->paths[point * NR_PATH_KINDS + path_kind_of(measure)];
}

/* Whether there is anything to say of @measure. The path of p50 is only that of the mean. */
bool analysis_has_measure(const struct analysis *analysis, uint32_t point, enum measure measure);

static inline const struct point_summary *analysis_point(const struct analysis *analysis,
							 size_t point)
{
	return &g_array_index(analysis->points, struct point_summary, point);
}

#endif
