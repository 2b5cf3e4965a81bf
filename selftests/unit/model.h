/* SPDX-License-Identifier: GPL-2.0 */
/* A statistical model of a target with known gains, and of a session that profiles it. */
#ifndef UNIT_MODEL_H
#define UNIT_MODEL_H

#include "analysis/analysis.h"
#include "flat_tree.h"

#define MODEL_LINES	20

struct model_line {
	double share;		/* of the time in its phase */
	double slope;		/* in its phase; at most @share */
	double plateau;		/* the gain at which it levels off, or 0 */
	bool phased;		/* it runs only in the phase */
	bool aside;		/* it runs on a thread of its own, which nothing waits for */
};

struct model {
	struct model_line lines[MODEL_LINES];
	bool single_thread;
	double noise;		/* of a 200 ms window; shorter ones have more */
	double drift;		/* the speed swings by this much either way, every 20 s */
	double phase_share;	/* the start of every 4 s */
};

struct model_session {
	const struct model *model;
	struct planner *planner;	/* NULL: lines by their samples, speedups evenly */
	struct call_tree *tree;		/* of its samples */
	struct profile *profile;
	GRand *random;
	double seconds;
	struct target targets[MODEL_LINES];
	uint64_t samples[MODEL_LINES];
	unsigned int trials[MODEL_LINES];
	unsigned int nr_steps;
	int last_line;
};

void model_start(struct model_session *session, const struct model *model, uint32_t seed,
		 bool planned);
void model_end(struct model_session *session);

/* Runs one experiment. */
void model_step(struct model_session *session);

/* What a report would say now. A result's line number is one more than the line's index. */
struct analysis *model_report(struct model_session *session);

#endif
