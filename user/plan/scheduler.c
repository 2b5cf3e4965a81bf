// SPDX-License-Identifier: GPL-2.0
#include "plan/scheduler.h"

#include "plan/spin.h"
#include "record/diagnosis.h"
#include "plan/checks.h"

#define PER_PERCENT	(COZ_SPEEDUP_SCALE / 100)
#define STEP_PERCENT	(BUDGET_STEP / PER_PERCENT)
/* Below this a speedup shows too little to be worth a long window. */
#define TELLING_PERCENT	25
/* Of the budget. An experiment that needs all of it has to wait for 10 s without any other. */
#define MODEST_PART	(1.0 / 3)
#define MAX_SAVED_NS	(2.0 * NS_PER_SECOND)

static bool is_bounded(const struct session *session)
{
	return settings_max_slowdown(session->settings) > 0;
}

static bool prepare(struct session *session, struct window *window, enum window_kind kind,
		    struct choice choice)
{
	*window = (struct window){
		.kind = kind,
		.choice = choice,
		.experiment.speedup = choice.speedup * PER_PERCENT,
		.experiment.flags = kind == WINDOW_SLOWDOWN_CHECK ? COZ_EXPERIMENT_SLOWDOWN : 0,
	};
	return pace_choose(&session->pace, choice.maturity, &window->experiment);
}

/* As budget_fit(), with @lowest in percent. */
static bool fit(struct session *session, struct window *window, unsigned int lowest, double part)
{
	if (!is_bounded(session))
		return true;
	if (!budget_fit(&session->budget, &window->experiment, lowest * PER_PERCENT, part))
		return false;
	window->choice.speedup = window->experiment.speedup / PER_PERCENT;
	return true;
}

static bool has_room(const struct session *session, const struct window *window, uint64_t beside_ns)
{
	return !is_bounded(session) ||
	       budget_admits(&session->budget,
			     budget_need(&session->budget, &window->experiment) + beside_ns);
}

static bool admit(struct session *session, const struct window *window, uint64_t beside_ns)
{
	session->agenda.waiting = is_bounded(session) && !(budget_is_due(&session->budget) &&
							   has_room(session, window, beside_ns));
	return !session->agenda.waiting;
}

static bool prepare_drag(struct session *session, struct window *window)
{
	struct choice drag = { .speedup = LOAD_CHECK_PERCENT };

	return prepare(session, window, WINDOW_SLOWDOWN_CHECK, drag) &&
	       fit(session, window, drag.speedup, 1);
}

static bool prepare_trial(struct session *session, struct window *window, struct choice choice)
{
	/* Speedups that were asked for by name are given as they are. */
	bool named = session->settings->nr_speedups;
	unsigned int lowest;

	if (!named && verdicts_is_waiting(&session->verdicts, choice.target))
		choice.speedup = MIN(choice.speedup, SPIN_MAX_SPEEDUP);
	if (prepare(session, window, WINDOW_EXPERIMENT, choice) &&
	    fit(session, window, named ? choice.speedup : TELLING_PERCENT, MODEST_PART))
		return true;
	/* A shorter window may still fit. */
	choice.maturity = 0;
	lowest = named ? choice.speedup : STEP_PERCENT;
	return prepare(session, window, WINDOW_EXPERIMENT, choice) &&
	       (fit(session, window, lowest, MODEST_PART) || fit(session, window, lowest, 1));
}

/* The lowest above 0%, unless only baselines were asked for. */
static unsigned int lowest_speedup(const struct settings *settings)
{
	unsigned int lowest = settings->nr_speedups ? 0 : STEP_PERCENT;

	for (size_t i = 0; i < settings->nr_speedups; i++)
		if (settings->speedups[i] && (!lowest || settings->speedups[i] < lowest))
			lowest = settings->speedups[i];
	return lowest;
}

/* If not, baselines and checks would cost the target time for nothing. */
static bool any_trial_fits(struct session *session)
{
	struct choice cheapest = { .speedup = lowest_speedup(session->settings) };
	struct agenda *agenda = &session->agenda;
	struct window window;

	if (prepare_trial(session, &window, cheapest)) {
		agenda->misfit_ns = 0;
		return true;
	}
	if (!agenda->misfit_ns)
		agenda->misfit_at = session->now;
	agenda->misfit_ns = window.experiment.deadline_ns / PACE_DEADLINE_FACTOR;
	if (agenda->sped_up)
		diagnosis_note_misfit(session, &window.experiment);
	return false;
}

/* A trial that has to wait is held, or the planner would get only those that are cheap. */
static bool next_trial(struct session *session, struct window *window)
{
	struct agenda *agenda = &session->agenda;

	if (!agenda->holding && !planner_next(session->planner, &agenda->held))
		return false;
	if (!prepare_trial(session, window, agenda->held)) {
		diagnosis_note_misfit(session, &window->experiment);
		agenda->holding = false;
		return false;
	}
	agenda->holding = !admit(session, window, 0);
	return !agenda->holding;
}

/* Pauses leave an open loop with a backlog, so a pair waits until a baseline has drained it. */
static bool pair_is_due(const struct session *session)
{
	const struct agenda *agenda = &session->agenda;

	return agenda->drained && agenda->saved_ns > 0 &&
	       verdicts_drag_share(&session->verdicts) > 0;
}

/* Any wait comes before the pair, not in the middle of it. */
static bool begin_pair(struct session *session, struct window *calm, const struct window *drag)
{
	session->agenda.drag_next =
		prepare(session, calm, WINDOW_CONTROL, (struct choice){ 0 }) &&
		admit(session, calm, budget_need(&session->budget, &drag->experiment));
	return session->agenda.drag_next;
}

static bool pair_fits(struct session *session, struct window *drag)
{
	struct window both;

	if (!prepare_drag(session, drag))
		return false;
	both = *drag;
	both.experiment.deadline_ns *= 2;
	return fit(session, &both, both.choice.speedup, 1);
}

bool agenda_next(struct session *session, struct window *window)
{
	struct agenda *agenda = &session->agenda;
	struct choice calm = { .target = session->verdicts.suspect };
	bool drag_next = agenda->drag_next;
	struct window drag;

	agenda->drag_next = false;
	agenda->waiting = false;
	if (!pace_ready(&session->pace)) {
		agenda->misfit_ns = 0;
		return false;
	}
	if (drag_next && prepare_drag(session, window) && has_room(session, window, 0))
		return true;
	if (!any_trial_fits(session))
		return false;
	if (pair_is_due(session) && pair_fits(session, &drag))
		return begin_pair(session, window, &drag);
	if (!calm.target)
		return next_trial(session, window);
	if (!prepare(session, window, WINDOW_CONTROL, calm) || !admit(session, window, 0))
		return false;
	session->verdicts.suspect = NULL;
	return true;
}

static uint64_t window_age(const struct session *session)
{
	return session->now - MIN(session->experiments.began_at, session->now);
}

/*
 * Pauses are summed over threads, which pause side by side. None of them is held back for longer
 * than the speedup's share of the time, or of the time in the line.
 */
void agenda_charge_pauses(struct session *session)
{
	const struct experiments *state = &session->experiments;
	const struct coz_tally *now = &session->status.tally, *then = &state->tally_before;
	uint64_t exposed_ns = MIN(window_age(session), state->window.experiment.deadline_ns);
	uint64_t lost_ns;

	if (state->window.kind == WINDOW_EXPERIMENT)
		exposed_ns = MIN(exposed_ns, now->selected_ns - then->selected_ns);
	lost_ns = MIN(now->paused_ns - then->paused_ns,
		      exposed_ns * state->window.choice.speedup / 100);
	budget_charge(&session->budget, session_elapsed(session),
		      (struct budget_cost){ .passing_ns = lost_ns - session->agenda.charged_ns });
	session->agenda.charged_ns = lost_ns;
}

void agenda_note_window(struct session *session, bool kept)
{
	const struct window *window = &session->experiments.window;
	uint64_t length_ns = window_age(session);
	double share = verdicts_drag_share(&session->verdicts);
	struct agenda *agenda = &session->agenda;

	agenda_charge_pauses(session);
	agenda->charged_ns = 0;
	agenda->drag_next = agenda->drag_next && kept;
	agenda->drained = kept && (window->kind == WINDOW_SLOWDOWN_CHECK || !window->choice.speedup);
	agenda->sped_up |= window->kind == WINDOW_EXPERIMENT && window->choice.speedup;
	/* Baselines alone claim no gain, so they need no check. */
	if (window->kind != WINDOW_EXPERIMENT)
		agenda->saved_ns -= (double)length_ns;
	else if (agenda->sped_up)
		agenda->saved_ns += (double)length_ns * share / (1 - share);
	agenda->saved_ns = MIN(agenda->saved_ns, MAX_SAVED_NS);
}
