/* SPDX-License-Identifier: GPL-2.0 */
/* What each target is worth to each progress point. Gains and speedups are fractions. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "analysis/attribution.h"
#include "analysis/estimate.h"
#include "analysis/measure.h"

/* To be ranked, a target needs this many experiments above 0%, and its point this many at 0%. */
#define ANALYSIS_MIN_TRIALS	3
#define ANALYSIS_MIN_BASELINES	2

#define ANALYSIS_SHOWN_SPEEDUP		0.5
#define ANALYSIS_MAX_OBSERVATIONS	200

struct curve_point {
	double speedup;
	struct estimate gain;
	unsigned int experiments;
};

/* One experiment's own gain. */
struct observation {
	double speedup;
	double gain;
};

/* In the order of a ranking. */
enum verdict {
	VERDICT_WORTH_OPTIMISING,
	VERDICT_TOO_LITTLE_DATA,
	VERDICT_NO_EFFECT,
	VERDICT_CONTENTION,
};

struct result {
	const struct target *target;
	const struct attribution *code;
	uint32_t point;
	enum measure measure;
	struct estimate slope;
	unsigned int experiments;	/* its baselines too */
	double phase_share;		/* by which slope and curve have been scaled; at most 1 */
	GArray *curve;			/* struct curve_point, ascending from speedup 0 */
	GArray *observations;		/* struct observation: all, or an even choice of them */

	enum verdict verdict;
	double sure_slope;		/* the least that it can be, given how many targets were tried */
	struct estimate gain;		/* at ANALYSIS_SHOWN_SPEEDUP */
	struct observation plateau;	/* where the curve levels off; zeros if it doesn't */
};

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
