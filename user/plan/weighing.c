// SPDX-License-Identifier: GPL-2.0
/* The half of scheduler.h that follows a window which has begun, and weighs its result. */
#include "plan/scheduler.h"
#include "plan/scheduler_parts.h"

void scheduler_begin_window(struct scheduler *scheduler, uint64_t now)
{
	scheduler->begun++;
	scheduler->began_at = now;
	scheduler->deadline = now + scheduler->window.experiment.deadline_ns;
	scheduler->tally_before = scheduler->tally;
	scheduler->arrivals = scheduler_arrivals_of(scheduler, scheduler->window.choice.target).count;
	scheduler->charged_ns = 0;
}

static uint64_t window_age(const struct scheduler *scheduler)
{
	return scheduler->now - MIN(scheduler->began_at, scheduler->now);
}

static void charge_pauses(struct scheduler *scheduler)
{
	uint64_t lost_ns = MAX(window_cost_ns(&scheduler->window, window_age(scheduler),
					      &scheduler->tally_before, &scheduler->tally),
			       scheduler->charged_ns);

	budget_charge(&scheduler->budget, scheduler_elapsed_ns(scheduler),
		      (struct budget_cost){ .passing_ns = lost_ns - scheduler->charged_ns });
	scheduler->charged_ns = lost_ns;
}

/* A new copy of the target's binary has run unselected, so the gain would read too low. */
static bool has_new_copy(const struct scheduler *scheduler)
{
	return scheduler_arrivals_of(scheduler, scheduler->window.choice.target).count != scheduler->arrivals;
}

bool scheduler_gives_up(struct scheduler *scheduler)
{
	if (window_is_end_to_end(&scheduler->window))
		return false;
	charge_pauses(scheduler);
	return scheduler->now >= scheduler->deadline || rests_forbid(scheduler->rests) ||
	       has_new_copy(scheduler) ||
	       pace_stalled(&scheduler->pace, scheduler->window.experiment.window_point);
}

static void weigh_target(struct scheduler *scheduler, const struct coz_result *result, bool overdue)
{
	const struct target *target = scheduler->window.choice.target;

	if (!target || !checks_weigh_target(scheduler->checks, &scheduler->window, result, overdue))
		return;
	planner_drop_target(scheduler->planner, target);
	scheduler->meetings.has_poller = true;
	scheduler_add_finding(scheduler,
			      (struct scheduler_finding){ .kind = FOUND_SPIN_WAIT, .target = target });
}

static void weigh_kept(struct scheduler *scheduler, const struct coz_result *result)
{
	weigh_target(scheduler, result, false);
	for (uint32_t i = 0; i < checks_nr_points(scheduler->checks); i++)
		checks_weigh_point(scheduler->checks, &scheduler->window, result, i);
	checks_weigh_paths(scheduler->checks, pairs_are_cheap(&scheduler->pairs));
	for (uint32_t i = 0; i < checks_nr_points(scheduler->checks); i++) {
		enum load_verdict verdict = checks_take_verdict(scheduler->checks, i);

		if (verdict == LOAD_UNCHECKED)
			continue;
		scheduler_add_finding(scheduler, (struct scheduler_finding){
			.kind = verdict == LOAD_LIMITED ? FOUND_RATE_LIMIT : FOUND_NO_RATE_LIMIT,
			.point = i,
		});
		pairs_note_verdict(&scheduler->pairs);
	}
}

/* Such a window may never have opened, so its figures are those of the whole experiment. */
static void weigh_overdue(struct scheduler *scheduler)
{
	const struct coz_tally *now = &scheduler->tally, *then = &scheduler->tally_before;
	struct coz_result whole = {
		.real_ns = window_age(scheduler),
		.tally.selected_ns = now->selected_ns - then->selected_ns,
		.tally.selected_samples = now->selected_samples - then->selected_samples,
	};

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		whole.tally.visits[i] = now->visits[i] - then->visits[i];
	weigh_target(scheduler, &whole, true);
}

static void settle_accounts(struct scheduler *scheduler, bool kept)
{
	const struct window *window = &scheduler->window;

	charge_pauses(scheduler);
	scheduler->surveyed_ns += window_age(scheduler);
	scheduler->check_next = scheduler->check_next && kept;
	pairs_note_window(&scheduler->pairs, window, window_age(scheduler), kept);
	if (window->kind == WINDOW_EXPERIMENT && window->choice.speedup)
		checks_note_pauses(scheduler->checks);
}

static void tell_planner(struct scheduler *scheduler, const struct window_report *report)
{
	const struct coz_result *result = report->result;
	struct outcome outcome = {
		.virtual_ns = result->virtual_ns,
		.real_ns = result->real_ns,
		.paused_ns = result->tally.paused_ns,
		.selected_ns = result->tally.selected_ns,
		.waited_ns = result->tally.waited_ns,
		.throttled_ns = result->tally.throttled_ns,
		.overhead_ns = result->overhead_ns,
		.in_lockstep = window_is_in_lockstep(&scheduler->window),
		.window_point = scheduler->window.experiment.window_point,
		.visits = result->tally.visits,
		.latency = report->latency,
	};

	planner_note_result(scheduler->planner, &scheduler->window.choice, &outcome);
	if (!scheduler->options.until_confident)
		return;
	/* A false gain settles as readily as a true one, so the checks have their say first. */
	if (!report->has_latencies && checks_all_limited(scheduler->checks))
		scheduler->conclusion = SCHEDULER_RATE_LIMITED;
	else if (!checks_pending(scheduler->checks) && planner_settled(scheduler->planner))
		scheduler->conclusion = SCHEDULER_SETTLED;
}

/* It was planned before a quota was known, and its rate is that of only a part of a period. */
static bool splits_period(const struct scheduler *scheduler, const struct coz_result *result)
{
	return !scheduler->window.period_ns && result->tally.throttled_ns &&
	       rhythm_critical_quotas(&scheduler->pace.rhythm);
}

static bool end_paced(struct scheduler *scheduler, const struct window_report *report)
{
	const struct window *window = &scheduler->window;
	const struct coz_result *result = report->result;
	bool closed = result->window == COZ_WINDOW_CLOSED;
	bool overdue = !closed && scheduler->now >= scheduler->deadline &&
		       !rests_is_resting(scheduler->rests);
	bool kept = pace_weigh_window(&scheduler->pace, &window->experiment, result, report->latency) &&
		    !splits_period(scheduler, result) &&
		    !displacement_spoils(&scheduler->displacement, result,
					 scheduler->options.rests.nr_cpus);

	if (closed || overdue)
		pace_note_window(&scheduler->pace, closed);
	if (has_new_copy(scheduler)) {
		struct arrivals binary = scheduler_arrivals_of(scheduler, window->choice.target);

		kept = false;
		copies_note_loss(scheduler->copies, &binary,
				 window->experiment.deadline_ns / PACE_DEADLINE_FACTOR);
	} else if (kept) {
		weigh_kept(scheduler, result);
	} else if (overdue) {
		weigh_overdue(scheduler);
	}
	settle_accounts(scheduler, kept);
	if (!kept || window->kind != WINDOW_EXPERIMENT)
		return false;
	tell_planner(scheduler, report);
	return true;
}

bool scheduler_end_window(struct scheduler *scheduler, const struct window_report *report)
{
	if (!window_is_end_to_end(&scheduler->window))
		return end_paced(scheduler, report);
	/* A run cut short did an unknown share of the work: pauses would read as gain. */
	return report->result->window == COZ_WINDOW_CLOSED && report->members_exited;
}
