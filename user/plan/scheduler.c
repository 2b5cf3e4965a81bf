// SPDX-License-Identifier: GPL-2.0
#include "plan/scheduler.h"

#include "plan/scheduler_parts.h"
#include "plan/spin.h"

/* How long pauses can outlast an agent that is stopped, in a run that is one long experiment. */
#define END_TO_END_LEASE_NS	(2 * NS_PER_SECOND)
/* Pauses move the critical path, so an unguided run begins with baselines for this long. */
#define SURVEY_NS		(300 * NS_PER_MS)
/* Before this, too few samples have fallen in probes to tell their cost. */
#define PROBE_PATIENCE_NS	NS_PER_SECOND
/* By then a cost that came only once has left the budget. */
#define MISFIT_PATIENCE_NS	(BUDGET_SPAN_NS + 2 * NS_PER_SECOND)

struct scheduler *scheduler_new(const struct scheduler_options *options)
{
	struct scheduler *scheduler = g_new0(struct scheduler, 1);

	scheduler->options = *options;
	scheduler->planner = planner_new(options->seed, options->speedups, options->nr_speedups);
	scheduler->checks = checks_new();
	scheduler->copies = copies_new();
	budget_init(&scheduler->budget, options->max_slowdown);
	scheduler->bound = options->max_slowdown > 0 ? &scheduler->budget : NULL;
	scheduler->pairs = (struct pairs){
		.checks = scheduler->checks,
		.pace = &scheduler->pace,
		.bound = scheduler->bound,
	};
	scheduler->rests = rests_new(scheduler->bound, &options->rests);
	scheduler->findings = g_array_new(FALSE, FALSE, sizeof(struct scheduler_finding));
	return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
	g_array_unref(scheduler->findings);
	rests_free(scheduler->rests);
	copies_free(scheduler->copies);
	checks_free(scheduler->checks);
	planner_free(scheduler->planner);
	g_free(scheduler);
}

void scheduler_start(struct scheduler *scheduler, uint64_t now)
{
	scheduler->started_at = now;
	scheduler->tallied_at = now;
	scheduler->now = now;
}

void scheduler_watch(struct scheduler *scheduler, const struct call_tree *tree)
{
	planner_watch(scheduler->planner, tree);
	checks_watch(scheduler->checks, tree);
}

void scheduler_note_sample(struct scheduler *scheduler, uint32_t node, const struct target *charged)
{
	struct arrivals binary = scheduler_arrivals_of(scheduler, charged);

	planner_note_sample(scheduler->planner, node);
	copies_note_sample(scheduler->copies, &binary, scheduler->now);
}

void scheduler_note_wait(struct scheduler *scheduler, uint32_t node, uint64_t samples)
{
	planner_note_wait(scheduler->planner, node, samples);
}

void scheduler_note_path(struct scheduler *scheduler, uint32_t node, enum path_kind kind, uint64_t ns)
{
	planner_note_path(scheduler->planner, node, kind, ns);
}

void scheduler_name_point(struct scheduler *scheduler, uint32_t point, const char *name)
{
	checks_name_point(scheduler->checks, point, name);
}

void scheduler_note_rhythm(struct scheduler *scheduler, const struct rhythm *rhythm)
{
	scheduler->pace.rhythm = *rhythm;
}

void scheduler_name_target(struct scheduler *scheduler, const struct target *target)
{
	scheduler->has_named = true;
	planner_name_target(scheduler->planner, target);
}

bool scheduler_note_costs(struct scheduler *scheduler, uint64_t now,
			  const struct cost_reading *costs, struct breach *breach)
{
	if (!rests_account(scheduler->rests, now - scheduler->started_at, costs, breach))
		return false;
	scheduler->now = now;
	scheduler->pace.now = now;
	return true;
}

uint64_t scheduler_note_hits(struct scheduler *scheduler, uint32_t point, uint64_t hits,
			     bool has_counters)
{
	uint64_t counted_ns = rests_counted_ns(scheduler->rests, point, has_counters);

	checks_meet_point(scheduler->checks, point);
	pace_observe(&scheduler->pace, point, hits, counted_ns);
	mark_level_observe(&scheduler->marks[point], hits, counted_ns);
	return counted_ns;
}

void scheduler_note_tally(struct scheduler *scheduler, const struct coz_tally *tally)
{
	meetings_observe(&scheduler->meetings, &scheduler->tally, tally,
			 scheduler->now - scheduler->tallied_at);
	scheduler->tally = *tally;
	scheduler->tallied_at = scheduler->now;
}

bool scheduler_tune_mark(struct scheduler *scheduler, uint32_t point, bool may_skip_visits,
			 unsigned int *level)
{
	if (!mark_level_tune(&scheduler->marks[point], may_skip_visits))
		return false;
	scheduler->pace.points[point] = (struct point_rate){ 0 };
	*level = scheduler->marks[point].level;
	return true;
}

bool scheduler_take_finding(struct scheduler *scheduler, struct scheduler_finding *finding)
{
	if (!scheduler->findings->len)
		return false;
	*finding = g_array_index(scheduler->findings, struct scheduler_finding, 0);
	g_array_remove_index(scheduler->findings, 0);
	return true;
}

static void note_misfit(struct scheduler *scheduler, const struct window *window)
{
	if (scheduler->found_misfit || scheduler_elapsed_ns(scheduler) < PROBE_PATIENCE_NS)
		return;
	scheduler->found_misfit = true;
	scheduler_add_finding(scheduler, (struct scheduler_finding){
		.kind = FOUND_MISFIT,
		.experiment = window->experiment,
	});
}

static bool admit(struct scheduler *scheduler, uint64_t beside_ns)
{
	const struct budget *bound = scheduler->bound;

	scheduler->waiting = bound && !(budget_is_due(bound) &&
					window_has_room(&scheduler->window, bound, beside_ns));
	return !scheduler->waiting;
}

/* The lowest above 0%, unless only baselines were asked for. */
static unsigned int lowest_speedup(const struct scheduler_options *options)
{
	unsigned int lowest = options->nr_speedups ? 0 : WINDOW_STEP_PERCENT;

	for (size_t i = 0; i < options->nr_speedups; i++)
		if (options->speedups[i] && (!lowest || options->speedups[i] < lowest))
			lowest = options->speedups[i];
	return lowest;
}

static bool is_surveying(const struct scheduler *scheduler)
{
	/* Under a bound, most of the time has no pauses anyway. */
	return !scheduler->options.end_to_end && !scheduler->bound &&
	       scheduler->surveyed_ns < SURVEY_NS;
}

/*
 * Baselines too, so that whatever steps cost beyond their holds cancels out. Where visits are many,
 * it is the few samples that blur a short window, and steps are up to 20 times as many.
 */
static bool needs_lockstep(const struct scheduler *scheduler)
{
	return lowest_speedup(&scheduler->options) &&
	       meetings_matter(&scheduler->meetings, &scheduler->pace.rhythm) &&
	       (scheduler->meetings.need_lockstep ||
		(scheduler->meetings.favour_lockstep && !scheduler->bound));
}

static bool plan_experiment(const struct scheduler *scheduler, struct window *window,
			    struct choice choice)
{
	/* Speedups that were asked for by name are given as they are. */
	bool named = scheduler->options.nr_speedups;

	if (!named && checks_is_spin_wait(scheduler->checks, choice.target))
		choice.speedup = MIN(choice.speedup, SPIN_MAX_SPEEDUP);
	choice.in_lockstep = needs_lockstep(scheduler) && (choice.speedup || !is_surveying(scheduler));
	return window_plan_experiment(window, &scheduler->pace, scheduler->bound, choice, named);
}

/* If not, baselines and checks would cost the members time for nothing. */
static bool any_experiment_fits(struct scheduler *scheduler)
{
	struct choice cheapest = { .speedup = lowest_speedup(&scheduler->options) };
	struct window window;

	if (plan_experiment(scheduler, &window, cheapest)) {
		scheduler->misfit_ns = 0;
		return true;
	}
	if (!scheduler->misfit_ns)
		scheduler->misfit_at = scheduler->now;
	scheduler->misfit_ns = window.experiment.deadline_ns / PACE_DEADLINE_FACTOR;
	if (scheduler->pairs.sped_up)
		note_misfit(scheduler, &window);
	return false;
}

static bool can_try(const struct scheduler *scheduler, const struct target *target)
{
	struct arrivals binary = scheduler_arrivals_of(scheduler, target);

	return scheduler->has_named ||
	       !(binary.is_gone || copies_hold_back(scheduler->copies, &binary, scheduler->now));
}

static bool choose(struct scheduler *scheduler, struct choice *choice)
{
	bool found = (is_surveying(scheduler) ? planner_survey : planner_next)(scheduler->planner, choice);

	while (found && !can_try(scheduler, choice->target))
		found = planner_choose_again(scheduler->planner, choice);
	return found;
}

/* A choice that has to wait is held, or the planner would get only those that are cheap. */
static bool next_experiment(struct scheduler *scheduler)
{
	if (!scheduler->holding &&
	    !(pace_choice_is_due(&scheduler->pace) && choose(scheduler, &scheduler->held)))
		return false;
	if (!plan_experiment(scheduler, &scheduler->window, scheduler->held)) {
		note_misfit(scheduler, &scheduler->window);
		scheduler->holding = false;
		return false;
	}
	scheduler->holding = !admit(scheduler, 0);
	return !scheduler->holding;
}

/* Any wait comes before the pair, not in the middle of it. */
static bool begin_pair(struct scheduler *scheduler, const struct window *check)
{
	if (pairs_have_control(&scheduler->pairs, &scheduler->window, check)) {
		scheduler->window = *check;
		return true;
	}
	scheduler->check_next = window_plan_control(&scheduler->window, &scheduler->pace, NULL) &&
				admit(scheduler,
				      budget_need(&scheduler->budget, &check->experiment));
	return scheduler->check_next;
}

static bool next_paced(struct scheduler *scheduler)
{
	const struct target *suspect = checks_suspect(scheduler->checks);
	struct window *window = &scheduler->window, check;
	bool knows_path = scheduler->surveyed_ns >= SURVEY_NS;
	bool check_next = scheduler->check_next;

	scheduler->check_next = false;
	scheduler->waiting = false;
	if (!pace_ready(&scheduler->pace)) {
		scheduler->misfit_ns = 0;
		return false;
	}
	if (check_next && checks_see_backlog(scheduler->checks) &&
	    pairs_plan_check(&scheduler->pairs, &check))
		return begin_pair(scheduler, &check);
	if (check_next && pairs_plan_check(&scheduler->pairs, window) &&
	    window_has_room(window, scheduler->bound, 0))
		return true;
	if (!any_experiment_fits(scheduler))
		return false;
	if (pairs_is_due(&scheduler->pairs, knows_path && lowest_speedup(&scheduler->options), &check))
		return begin_pair(scheduler, &check);
	if (!suspect)
		return next_experiment(scheduler);
	if (!window_plan_control(window, &scheduler->pace, suspect) || !admit(scheduler, 0))
		return false;
	checks_clear_suspect(scheduler->checks);
	return true;
}

static bool next_end_to_end(struct scheduler *scheduler)
{
	struct window *window = &scheduler->window;

	if (scheduler->begun || !choose(scheduler, &window->choice))
		return false;
	/* The only experiment of the run must not go to a baseline that nobody asked for. */
	if (scheduler->options.has_fixed_speedup)
		window->choice.speedup = scheduler->options.speedups[0];
	window->experiment.speedup = window->choice.speedup * WINDOW_PER_PERCENT;
	window->experiment.window_point = COZ_NO_WINDOW_POINT;
	window->experiment.deadline_ns = END_TO_END_LEASE_NS;
	return true;
}

/* Even at 0%: such a run is the baseline of others. */
void scheduler_amend_window(struct scheduler *scheduler)
{
	if (scheduler->meetings.need_lockstep &&
	    meetings_matter(&scheduler->meetings, &scheduler->pace.rhythm))
		window_enter_lockstep(&scheduler->window);
}

const struct window *scheduler_next(struct scheduler *scheduler)
{
	bool found;

	if (scheduler->options.no_pause)
		return NULL;
	found = scheduler->options.end_to_end ? next_end_to_end(scheduler) : next_paced(scheduler);
	return found ? &scheduler->window : NULL;
}

struct coz_edge_rule scheduler_edge_rule(const struct scheduler *scheduler)
{
	if (window_is_end_to_end(&scheduler->window))
		return (struct coz_edge_rule){ 0 };
	return pace_edge_rule(&scheduler->pace, scheduler->window.experiment.window_point);
}

struct rest_order scheduler_next_rest(struct scheduler *scheduler, const struct window *window,
				      uint32_t kept_points)
{
	return rests_decide(scheduler->rests, window ? &window->experiment : NULL,
			    scheduler->waiting, kept_points);
}

void scheduler_note_waking(struct scheduler *scheduler, uint64_t waking_ns,
			   const struct cost_reading *costs)
{
	rests_note_waking(scheduler->rests, waking_ns, costs);
}

struct scheduler_state scheduler_state(const struct scheduler *scheduler)
{
	return (struct scheduler_state){
		.conclusion = scheduler->conclusion,
		.begun = scheduler->begun,
		.waiting = scheduler->waiting,
		.may_amend = scheduler->options.end_to_end && !window_is_in_lockstep(&scheduler->window),
		.opens_at = window_earliest_opening(&scheduler->window, scheduler->began_at),
		.deadline = scheduler->deadline,
		.patience_ns = rests_patience_ns(scheduler->rests),
		.awake_ns = rests_awake_ns(scheduler->rests),
		.unbroken_ns = scheduler_elapsed_ns(scheduler) - rests_changed_at(scheduler->rests),
		.limit_ns = scheduler->budget.limit_ns,
		.overhead = scheduler->budget.overhead,
		.misfit_ns = scheduler->misfit_ns,
		/* Once there are results, a load that no longer fits may well come back. */
		.never_fits = scheduler->misfit_ns && !scheduler->pairs.sped_up &&
			      scheduler->now - scheduler->misfit_at >= MISFIT_PATIENCE_NS,
		.copied_samples = copies_samples(scheduler->copies),
		.copied_path = copies_path(scheduler->copies),
	};
}
