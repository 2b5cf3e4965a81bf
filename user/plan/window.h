/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of the module's experiment, sized to the pace of visits and to the budget. In these
 * functions @budget is NULL if there is no bound.
 */
#ifndef PLAN_WINDOW_H
#define PLAN_WINDOW_H

#include "plan/budget.h"
#include "plan/choice.h"

/* The module's units of speedup in one percent. */
#define WINDOW_PER_PERCENT	(COZ_SPEEDUP_SCALE / 100)
#define WINDOW_STEP_PERCENT	(BUDGET_STEP / WINDOW_PER_PERCENT)

enum window_kind {
	WINDOW_EXPERIMENT,	/* the planner's: the only kind that is written */
	WINDOW_CONTROL,		/* at 0%, to compare a slowdown check or a suspect target with */
	WINDOW_SLOWDOWN_CHECK,	/* see load.h */
};

struct window {
	enum window_kind kind;
	struct choice choice;	/* a control or a check may have no target */
	struct coz_experiment experiment;	/* all but the code that it selects */
	uint64_t planned_at;
	uint64_t period_ns;	/* of the quota whose throttles its edges are to fall in, or 0 */
};

/* Unless its target rules that out. */
void window_enter_lockstep(struct window *window);

static inline bool window_is_in_lockstep(const struct window *window)
{
	return window->experiment.flags & COZ_EXPERIMENT_LOCKSTEP;
}

/* The others run from one visit of a point to another. */
static inline bool window_is_end_to_end(const struct window *window)
{
	return window->experiment.window_point == COZ_NO_WINDOW_POINT;
}

/* These fill @window. They fail if no point is being visited, or no wait could make room for it. */
bool window_plan_control(struct window *window, const struct pace *pace,
			 const struct target *target);
bool window_plan_check(struct window *window, const struct pace *pace, const struct budget *budget);

/* It may be shorter than @choice asks, and unless @keeps_speedup, at a lower speedup. */
bool window_plan_experiment(struct window *window, const struct pace *pace,
			    const struct budget *budget, struct choice choice, bool keeps_speedup);

/* Its experiment, to begin at @now. Getting ready takes time, and throttles don't wait. */
struct coz_experiment window_experiment_at(const struct window *window, uint64_t now);

uint64_t window_earliest_opening(const struct window *window, uint64_t began_at);

/* Whether waiting can make room for two like @window. */
bool window_fits_twice(const struct window *window, const struct budget *budget);

/* Whether there is room now for @window, and @beside_ns more. */
bool window_has_room(const struct window *window, const struct budget *budget, uint64_t beside_ns);

/* The most that it has held the members back, in the @age_ns from the tally @then to @now. */
uint64_t window_cost_ns(const struct window *window, uint64_t age_ns, const struct coz_tally *then,
			const struct coz_tally *now);

#endif
