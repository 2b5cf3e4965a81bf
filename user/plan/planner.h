/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which target to try next, at what speedup, and for how long. Speedups come in blocks, in random
 * order, one of them 0, so that drift in the target's speed cancels. They depend on the seed alone:
 * what adapts is the target that each one goes to. docs/report.md gives the method.
 */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include <stddef.h>

#include "model/call_tree.h"
#include "plan/choice.h"

#define PLANNER_MAX_SPEEDUP 100

struct planner;

/*
 * With @speedups (percent), each block tries one target at every one of them, and at 0. The same
 * seed, samples and results give the same trials.
 */
struct planner *planner_new(uint32_t seed, const unsigned int *speedups, size_t nr_speedups);
void planner_free(struct planner *planner);

/* Samples are nodes of @tree, which has counted them, until the next call. Free it only then. */
void planner_watch(struct planner *planner, const struct call_tree *tree);

/* Only code that is on one of the latest stacks with any in scope is chosen. */
void planner_note_sample(struct planner *planner, uint32_t node);

/* The same for a wait that is part of a call, and for time on a critical path. */
void planner_note_wait(struct planner *planner, uint32_t node, uint64_t samples);
void planner_note_path(struct planner *planner, uint32_t node, enum path_kind kind, uint64_t ns);

/* From now on, only the targets that have been named are chosen, each in its turn. */
void planner_name_target(struct planner *planner, const struct target *target);

/* @target is out of the running: it can't lead, and only exploration still tries it. */
void planner_drop_target(struct planner *planner, const struct target *target);

/* False while there is nothing to choose. A chosen target lasts as long as the planner. */
bool planner_next(struct planner *planner, struct choice *choice);

/* The same, but a baseline outside the blocks if the planner has targets and speedups to choose. */
bool planner_survey(struct planner *planner, struct choice *choice);

/*
 * The target of @choice can't be tried now, so it is not chosen until it is sampled again, and
 * @choice gets another. False if there is none. Not for a target that was named.
 */
bool planner_choose_again(struct planner *planner, struct choice *choice);

/* For every trial whose window is kept, baselines too, in order of time. */
void planner_note_result(struct planner *planner, const struct choice *choice,
			 const struct outcome *outcome);

/*
 * Whether more experiments are unlikely to change which target is best by enough to matter, or
 * what the named ones are worth.
 */
bool planner_settled(const struct planner *planner);

#endif
