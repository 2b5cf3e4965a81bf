/* SPDX-License-Identifier: GPL-2.0 */
/* What one target is worth to one measure of a progress point. */
#ifndef ANALYSIS_RESULT_H
#define ANALYSIS_RESULT_H

#include "analysis/attribution.h"
#include "analysis/estimate.h"
#include "analysis/measure.h"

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
	double critical_share;		/* no measurement, but a first estimate of that; or NAN */
	unsigned int experiments;	/* its baselines too */
	double phase_share;		/* by which slope and curve have been scaled */
	GArray *curve;			/* struct curve_point, ascending from speedup 0 */
	GArray *observations;		/* struct observation: all, or an even choice of them */

	enum verdict verdict;
	double sure_slope;		/* the least that it can be, given how many targets were tried */
	struct estimate gain;		/* at ANALYSIS_SHOWN_SPEEDUP */
	struct observation plateau;	/* where the curve levels off; zeros if it doesn't */
};

#endif
