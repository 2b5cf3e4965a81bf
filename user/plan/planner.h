/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which line to try next, at what speedup, and for how long. Speedups come in blocks, in random
 * order, one of them 0, so that drift in the target's speed cancels. They depend on the seed alone:
 * what adapts is the line that each one goes to. docs/report.md gives the method.
 */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include <stddef.h>

#include "plan/choice.h"

#define PLANNER_MAX_SPEEDUP 100

struct planner;

/*
 * With @speedups (percent), each block tries one line at every one of them, and at 0. The same
 * seed, samples and results give the same trials.
 */
struct planner *planner_new(uint32_t seed, const unsigned int *speedups, size_t nr_speedups);
void planner_free(struct planner *planner);

/* Only lines among the latest samples are drawn. */
void planner_note_sample(struct planner *planner, const struct target *line);

/* @line's program is gone, so it is not drawn until it is sampled again. */
void planner_withdraw_line(struct planner *planner, const struct target *line);

/* True if the planner no longer knows @line. It keeps those that it has dealt. */
bool planner_forget_line(struct planner *planner, const struct target *line);

/* From now on, only @line is drawn. */
void planner_fix_line(struct planner *planner, const struct target *line);

/* @line is out of the running: it can't lead, and only exploration still tries it. */
void planner_drop_line(struct planner *planner, const struct target *line);

/* False while there is no line to draw. */
bool planner_next(struct planner *planner, struct choice *choice);

/* For every trial whose window is kept, baselines too, in order of time. */
void planner_note_result(struct planner *planner, const struct choice *choice,
			 const struct outcome *outcome);

/*
 * Whether more experiments are unlikely to change which line is best by enough to matter, or
 * what a fixed line is worth.
 */
bool planner_settled(const struct planner *planner);

#endif
