/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one door to plan/: samples, readings and results go in, and out comes what runs next. That is
 * the planner's choice, a check on its honesty, or for now nothing.
 *
 * It is a pure state machine. It reads no clock, device or file, and prints nothing: times and the
 * module's figures are arguments, and what it finds are values. Its tables are keyed by the
 * pointers of the targets that the planner deals.
 */
#ifndef PLAN_SCHEDULER_H
#define PLAN_SCHEDULER_H

#include "plan/scheduler_types.h"

struct scheduler;

struct scheduler *scheduler_new(const struct scheduler_options *options);
void scheduler_free(struct scheduler *scheduler);

/* Times are on the module's clock. */
void scheduler_start(struct scheduler *scheduler, uint64_t now);

/* These go to the planner. @charged is the innermost code in scope on the stack @node. */
void scheduler_watch(struct scheduler *scheduler, const struct call_tree *tree);
void scheduler_note_sample(struct scheduler *scheduler, uint32_t node,
			   const struct target *charged);
void scheduler_note_wait(struct scheduler *scheduler, uint32_t node, uint64_t samples);
void scheduler_note_path(struct scheduler *scheduler, uint32_t node, enum path_kind kind, uint64_t ns);
void scheduler_name_target(struct scheduler *scheduler, const struct target *target);

/* As the tree's paths name it. @name is borrowed. */
void scheduler_name_point(struct scheduler *scheduler, uint32_t point, const char *name);

void scheduler_note_rhythm(struct scheduler *scheduler, const struct rhythm *rhythm);

/*
 * A reading of the module is these three, in this order. The first is as rests_account(). The
 * second is for each point, and returns the time in which its new @hits were counted.
 */
bool scheduler_note_costs(struct scheduler *scheduler, uint64_t now,
			  const struct cost_reading *costs, struct breach *breach);
uint64_t scheduler_note_hits(struct scheduler *scheduler, uint32_t point, uint64_t hits,
			     bool has_counters);
void scheduler_note_tally(struct scheduler *scheduler, const struct coz_tally *tally);

/* Between windows. True if @point's marks are to be probed at another *@level from now on. */
bool scheduler_tune_mark(struct scheduler *scheduler, uint32_t point, bool may_skip_visits,
			 unsigned int *level);

/* NULL if nothing may begin now. The window stays as it is until the next call. */
const struct window *scheduler_next(struct scheduler *scheduler);

/* Which of its point's visits may be that window's edges. */
struct coz_edge_rule scheduler_edge_rule(const struct scheduler *scheduler);

/* That window has begun. */
void scheduler_begin_window(struct scheduler *scheduler, uint64_t now);

/* After each reading, for a window that has not closed. */
bool scheduler_gives_up(struct scheduler *scheduler);

struct window_report {
	const struct coz_result *result;	/* in visits, whatever the marks' levels */
	const struct coz_latency *latency;	/* the window point's, or NULL */
	bool has_latencies;			/* any point */
	bool members_exited;
};

/* Puts the end-to-end window that runs in lockstep, if it has turned out to need that. */
void scheduler_amend_window(struct scheduler *scheduler);

/* True if the window belongs in the profile. */
bool scheduler_end_window(struct scheduler *scheduler, const struct window_report *report);

/* As rests_decide() and rests_note_waking(). @window begins or goes on, or is NULL. */
struct rest_order scheduler_next_rest(struct scheduler *scheduler, const struct window *window,
				      uint32_t kept_points);
void scheduler_note_waking(struct scheduler *scheduler, uint64_t waking_ns,
			   const struct cost_reading *costs);

/* Gives each once, the oldest first. They come of scheduler_next() and scheduler_end_window(). */
bool scheduler_take_finding(struct scheduler *scheduler, struct scheduler_finding *finding);

struct scheduler_state {
	enum scheduler_conclusion conclusion;
	uint64_t begun;		/* windows */
	bool waiting;		/* the next one, for the budget */
	bool may_amend;		/* the last one could yet enter the lockstep */
	uint64_t opens_at;	/* the last one, at the earliest */
	uint64_t deadline;
	uint64_t patience_ns;	/* how soon the next reading has to come */
	uint64_t awake_ns;
	uint64_t unbroken_ns;	/* since a rest last began or ended */

	uint64_t limit_ns;	/* the budget's, like the next */
	double overhead;
	uint64_t misfit_ns;	/* the cheapest experiment's length, while even that can't fit */
	bool never_fits;	/* and it is no use waiting */

	uint64_t copied_samples;	/* in a binary that keeps being copied */
	const char *copied_path;
};

struct scheduler_state scheduler_state(const struct scheduler *scheduler);

#endif
