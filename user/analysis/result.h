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

enum verdict {
	VERDICT_WORTH_OPTIMISING,
	VERDICT_TOO_LITTLE_DATA,
	VERDICT_NO_EFFECT,
	VERDICT_CONTENTION,
};

/* Why a result has its verdict. In the order of a ranking. */
enum reason {
	REASON_SURE_GAIN,
	REASON_UNCHECKED_RATE,	/* a sure gain, unless the load sets the rate */
	REASON_POSSIBLE_GAIN,
	REASON_PARTLY_SEEN,	/* no effect, in what could be seen of it */
	REASON_SLIGHT_GAIN,	/* sure, but not worth the trouble */
	REASON_CHANCE_GAIN,	/* small, and above 0 only by its plain interval */
	REASON_NEAR_ZERO,
	REASON_POSSIBLE_LOSS,
	REASON_SURE_LOSS,
};

/* What a verdict is reached from. */
struct evidence {
	struct estimate gain;	/* with only the errors of chance */
	unsigned int trials;	/* that this rests on */
	struct estimate on_line;	/* the same two, by a straight line through all its trials */
	unsigned int all_trials;
	double method_error;
	bool is_partly_seen;
};

struct result {
	const struct target *target;
	const struct attribution *code;
	uint32_t point;
	enum measure measure;
	struct estimate gain;		/* at ANALYSIS_SHOWN_SPEEDUP */
	struct evidence evidence;
	struct estimate slope;		/* of a straight line through all speedups */
	double critical_share;		/* no measurement, but a first estimate of that; or NAN */
	unsigned int experiments;	/* its baselines too */
	double phase_share;		/* by which the gain has been scaled */
	GArray *curve;			/* struct curve_point, ascending from speedup 0 */
	GArray *observations;		/* struct observation: all, or an even choice of them */

	enum verdict verdict;
	enum reason reason;
	double sure_gain;		/* the least that it can be, given how many targets were tried */
	struct observation plateau;	/* where the curve levels off; zeros if it doesn't */
};

#endif
