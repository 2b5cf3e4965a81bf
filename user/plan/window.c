// SPDX-License-Identifier: GPL-2.0
#include "plan/window.h"

#include "plan/load.h"

/* Below this a speedup shows too little to be worth a long window. */
#define TELLING_PERCENT	25
/* Of the budget. An experiment that needs all of it has to wait for 10 s without any other. */
#define MODEST_PART	(1.0 / 3)

void window_enter_lockstep(struct window *window)
{
	/* More CPUs have rules of their own. */
	if (!choice_is_more_cpus(&window->choice))
		window->experiment.flags |= COZ_EXPERIMENT_LOCKSTEP;
}

static bool prepare(struct window *window, const struct pace *pace, enum window_kind kind,
		    struct choice choice)
{
	*window = (struct window){
		.kind = kind,
		.choice = choice,
		.experiment.speedup = choice.speedup * WINDOW_PER_PERCENT,
		.experiment.flags = kind == WINDOW_SLOWDOWN_CHECK ? COZ_EXPERIMENT_SLOWDOWN : 0,
		.planned_at = pace->now,
	};
	if (rhythm_is_throttled(&pace->rhythm))
		window->period_ns = rhythm_quota_period_ns(&pace->rhythm, pace->rhythm.quota);
	if (!pace_choose(pace, choice.maturity, &window->experiment))
		return false;
	if (choice.in_lockstep)
		window_enter_lockstep(window);
	return true;
}

/* As budget_fit(), with @lowest in percent. */
static bool fit(struct window *window, const struct budget *budget, unsigned int lowest,
		double part)
{
	if (!budget)
		return true;
	if (!budget_fit(budget, &window->experiment, lowest * WINDOW_PER_PERCENT, part))
		return false;
	window->choice.speedup = window->experiment.speedup / WINDOW_PER_PERCENT;
	return true;
}

bool window_plan_control(struct window *window, const struct pace *pace,
			 const struct target *target)
{
	return prepare(window, pace, WINDOW_CONTROL, (struct choice){ .target = target });
}

bool window_plan_check(struct window *window, const struct pace *pace, const struct budget *budget)
{
	struct choice check = { .speedup = LOAD_CHECK_PERCENT };

	return prepare(window, pace, WINDOW_SLOWDOWN_CHECK, check) &&
	       fit(window, budget, check.speedup, 1);
}

bool window_plan_experiment(struct window *window, const struct pace *pace,
			    const struct budget *budget, struct choice choice, bool keeps_speedup)
{
	unsigned int lowest = keeps_speedup ? choice.speedup : TELLING_PERCENT;

	if (prepare(window, pace, WINDOW_EXPERIMENT, choice) &&
	    fit(window, budget, lowest, MODEST_PART))
		return true;
	/* A shorter window may still fit. */
	choice.maturity = 0;
	lowest = keeps_speedup ? choice.speedup : WINDOW_STEP_PERCENT;
	return prepare(window, pace, WINDOW_EXPERIMENT, choice) &&
	       (fit(window, budget, lowest, MODEST_PART) || fit(window, budget, lowest, 1));
}

struct coz_experiment window_experiment_at(const struct window *window, uint64_t now)
{
	struct coz_experiment experiment = window->experiment;
	uint64_t late_ns;

	if (!window->period_ns)
		return experiment;
	late_ns = (now - MIN(window->planned_at, now)) % window->period_ns;
	if (late_ns > experiment.warmup_ns / 2)
		experiment.warmup_ns += window->period_ns;
	experiment.warmup_ns -= late_ns;
	return experiment;
}

uint64_t window_earliest_opening(const struct window *window, uint64_t began_at)
{
	return (window->period_ns ? window->planned_at : began_at) + window->experiment.warmup_ns;
}

bool window_fits_twice(const struct window *window, const struct budget *budget)
{
	struct window both = *window;

	both.experiment.deadline_ns *= 2;
	return fit(&both, budget, both.choice.speedup, 1);
}

bool window_has_room(const struct window *window, const struct budget *budget, uint64_t beside_ns)
{
	return !budget ||
	       budget_admits(budget, budget_need(budget, &window->experiment) + beside_ns);
}

/*
 * Pauses are summed over threads, which pause side by side. None of them is held back for longer
 * than the speedup's share of the time, or of the time in the target. Under a quota, a pause also
 * uses up time that would have been run later, and a critical one is wasted whatever the target.
 */
uint64_t window_cost_ns(const struct window *window, uint64_t age_ns, const struct coz_tally *then,
			const struct coz_tally *now)
{
	uint64_t exposed_ns = MIN(age_ns, window->experiment.deadline_ns);
	bool was_throttled = now->throttled_ns > then->throttled_ns;
	uint64_t lost_ns;

	if (window->kind == WINDOW_EXPERIMENT && !was_throttled &&
	    !window->experiment.critical_quotas)
		exposed_ns = MIN(exposed_ns, now->selected_ns - then->selected_ns +
					     MAX(now->waited_ns - then->waited_ns,
						 now->foreseen_ns - then->foreseen_ns));
	lost_ns = exposed_ns * window->choice.speedup / 100 +
		  (uint64_t)(budget_step_share(&window->experiment) * (double)age_ns);
	if (!was_throttled || now->paused_ns == then->paused_ns)
		lost_ns = MIN(lost_ns, now->paused_ns - then->paused_ns);
	return lost_ns;
}
