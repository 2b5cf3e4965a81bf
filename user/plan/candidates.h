/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The targets that the planner knows, and what the samples say of them: how much time each takes
 * with all that it calls, how much of the critical path, whether it still runs, and whether it
 * could be the answer.
 */
#ifndef PLAN_CANDIDATES_H
#define PLAN_CANDIDATES_H

#include "analysis/estimate.h"
#include "model/time_use.h"

/* A target is tried only while it has one of this many latest samples. */
#define CANDIDATES_RECENT	512

/* It lasts until the tree is replaced; if it has been chosen, for good. */
struct candidate {
	struct target *target;
	struct candidate *function;	/* of a line, or NULL */
	double samples;		/* in windows, with its waits */
	double cpu_samples;
	double path_ns[NR_PATH_KINDS];
	uint64_t last_sample;	/* its number, from 1; a long wait lasts into the future */

	bool may_lead;		/* no loop, no wrapper, and not the same as another */
	bool is_distinct;	/* it may lead, or is a wrapper that would have a row of its own */
	bool is_leaf;		/* most of its time is its own, and no line's of it */
	struct candidate *same_as;

	/* For the live ranking. */
	bool is_chosen;
	bool is_dropped;
	unsigned int starts;		/* of trials above 0%, kept or not */
	unsigned int trials;
	unsigned int mature_trials;	/* of those, at the shown speedup */
	unsigned int far_trials;	/* and mature ones at the far end of its curve */
	unsigned int rated_trials;	/* those that @slope rests on */
	struct estimate slope;		/* from 0 to the shown speedup, with the errors of chance */
	double hidden_slope;		/* what the curve's unknown shape may add to that */
};

struct candidates;

struct candidates *candidates_new(void);
void candidates_free(struct candidates *candidates);

/* Samples are nodes of @tree from now on. The last tree must still be there. */
void candidates_watch(struct candidates *candidates, const struct call_tree *tree);

/* The sample counts @weight times. It is quick: the work waits for candidates_update(). */
void candidates_note_sample(struct candidates *candidates, uint32_t node, double weight);
void candidates_note_wait(struct candidates *candidates, uint32_t node, double weight,
			  uint64_t samples);
void candidates_note_path(struct candidates *candidates, uint32_t node, enum path_kind kind,
			  double ns);
void candidates_update(struct candidates *candidates);

/* How much of the paths of that @kind has been seen. */
double candidates_path_ns(const struct candidates *candidates, enum path_kind kind);

/* Adds it if need be. */
struct candidate *candidates_get(struct candidates *candidates, const struct target *target);

/* All of struct candidate, in the order in which they came. */
const GPtrArray *candidates_all(const struct candidates *candidates);

/* Takes NULL. */
bool candidates_is_recent(const struct candidates *candidates, const struct candidate *candidate);

/* The innermost code in scope of one of the latest samples on a CPU, or NULL. */
struct candidate *candidates_draw(const struct candidates *candidates, GRand *random);

/* It is not recent again until it has another sample. */
void candidates_withdraw(struct candidates *candidates, struct candidate *candidate);

static inline bool candidate_may_lead(const struct candidate *candidate)
{
	return candidate && candidate->may_lead && !candidate->is_dropped;
}

#endif
