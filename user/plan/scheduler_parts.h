/* SPDX-License-Identifier: GPL-2.0 */
/* What scheduler.c, which chooses each window, shares with weighing.c, which follows it to its end. */
#ifndef PLAN_SCHEDULER_PARTS_H
#define PLAN_SCHEDULER_PARTS_H

#include "plan/displacement.h"
#include "plan/mark_level.h"
#include "plan/meetings.h"
#include "plan/pairs.h"
#include "plan/planner.h"
#include "plan/scheduler_types.h"

struct scheduler {
	struct scheduler_options options;
	struct planner *planner;
	struct checks *checks;
	struct copies *copies;
	struct rests *rests;
	struct pace pace;
	struct meetings meetings;
	struct displacement displacement;
	struct pairs pairs;
	struct budget budget;
	struct budget *bound;	/* the budget, or NULL if there is no bound */
	struct mark_level marks[COZ_MAX_POINTS];
	GArray *findings;	/* struct scheduler_finding */
	enum scheduler_conclusion conclusion;
	bool has_named;

	/* The last reading. */
	uint64_t started_at;
	uint64_t now;
	struct coz_tally tally;
	uint64_t tallied_at;

	/* The last window. */
	struct window window;
	uint64_t begun;
	uint64_t began_at;
	uint64_t deadline;
	struct coz_tally tally_before;
	uint64_t arrivals;	/* of its target's binary, as it began */
	uint64_t charged_ns;	/* for its pauses */

	/* The next. */
	struct choice held;	/* dealt by the planner, and waiting for the budget */
	bool holding;
	bool waiting;
	uint64_t surveyed_ns;
	bool check_next;
	uint64_t misfit_ns;
	uint64_t misfit_at;
	bool found_misfit;
};

static inline uint64_t scheduler_elapsed_ns(const struct scheduler *scheduler)
{
	return scheduler->now - scheduler->started_at;
}

static inline struct arrivals scheduler_arrivals_of(const struct scheduler *scheduler, const struct target *target)
{
	if (!target || !target->object)
		return (struct arrivals){ 0 };
	return scheduler->options.arrivals_of(target, scheduler->options.data);
}

static inline void scheduler_add_finding(struct scheduler *scheduler, struct scheduler_finding finding)
{
	g_array_append_val(scheduler->findings, finding);
}

#endif
