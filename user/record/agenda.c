// SPDX-License-Identifier: GPL-2.0
#include "record/agenda.h"

#include "plan/spin.h"
#include "record/diagnosis.h"
#include "record/verdicts.h"

#define PER_PERCENT	(COZ_SPEEDUP_SCALE / 100)
#define MAX_SAVED_NS	(2.0 * NS_PER_SECOND)

static bool is_bounded(const struct session *session)
{
	return session->settings->max_slowdown > 0;
}

static bool prepare(struct session *session, struct window *window, enum window_kind kind,
		    struct trial trial)
{
	*window = (struct window){
		.kind = kind,
		.trial = trial,
		.experiment.speedup = trial.speedup * PER_PERCENT,
		.experiment.flags = kind == WINDOW_DRAG ? COZ_EXPERIMENT_DRAG : 0,
	};
	return pace_choose(&session->pace, trial.maturity, &window->experiment);
}

/* False if no amount of rest would admit @window. */
static bool fit(struct session *session, struct window *window)
{
	bool may_lower = window->kind == WINDOW_TRIAL && !session->settings->nr_speedups;

	if (!is_bounded(session))
		return true;
	if (!budget_fit(&session->budget, &window->experiment, may_lower))
		return false;
	window->trial.speedup = window->experiment.speedup / PER_PERCENT;
	return true;
}

static bool admit(struct session *session, const struct window *window)
{
	session->agenda.resting = is_bounded(session) &&
				  !budget_admits(&session->budget,
						 budget_worst_case(&window->experiment));
	return !session->agenda.resting;
}

static bool prepare_drag(struct session *session, struct window *window)
{
	struct trial drag = { .speedup = LOAD_DRAG_PERCENT };

	return prepare(session, window, WINDOW_DRAG, drag) && fit(session, window);
}

static bool prepare_trial(struct session *session, struct window *window, struct trial trial)
{
	/* Speedups that were asked for by name are given as they are. */
	if (!session->settings->nr_speedups && verdicts_is_waiting(&session->verdicts, trial.line))
		trial.speedup = MIN(trial.speedup, SPIN_MAX_SPEEDUP);
	if (prepare(session, window, WINDOW_TRIAL, trial) && fit(session, window))
		return true;
	/* A shorter window may still fit. */
	trial.maturity = 0;
	return prepare(session, window, WINDOW_TRIAL, trial) && fit(session, window);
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
	agenda->holding = !admit(session, window);
	return !agenda->holding;
}

/* Pauses leave an open loop with a backlog, so a pair waits until a baseline has drained it. */
static bool pair_is_due(const struct session *session)
{
	const struct agenda *agenda = &session->agenda;

	return agenda->drained && agenda->saved_ns > 0 &&
	       verdicts_drag_share(&session->verdicts) > 0;
}

bool agenda_next(struct session *session, struct window *window)
{
	struct agenda *agenda = &session->agenda;
	struct trial calm = { .line = (void *)session->verdicts.suspect };
	bool drag_next = agenda->drag_next;

	agenda->drag_next = false;
	agenda->resting = false;
	if (!pace_ready(&session->pace))
		return false;
	if (drag_next && prepare_drag(session, window) && admit(session, window))
		return true;
	if (pair_is_due(session) && prepare_drag(session, window)) {
		/* Any rest comes before the pair, not in the middle of it. */
		agenda->drag_next = admit(session, window);
		return agenda->drag_next &&
		       prepare(session, window, WINDOW_CALM, (struct trial){ 0 });
	}
	session->verdicts.suspect = NULL;
	if (calm.line)
		return prepare(session, window, WINDOW_CALM, calm);
	return next_trial(session, window);
}

/*
 * Pauses are summed over threads, which pause side by side. None of them is held back for longer
 * than the speedup's share of the time, or of the time in the line.
 */
static void charge_pauses(struct session *session, uint64_t length_ns)
{
	const struct experiments *state = &session->experiments;
	const struct coz_tally *now = &session->status.tally, *then = &state->tally_before;
	uint64_t exposed_ns = MIN(length_ns, state->window.experiment.deadline_ns);

	if (state->window.kind == WINDOW_TRIAL)
		exposed_ns = MIN(exposed_ns, now->selected_ns - then->selected_ns);
	budget_charge(&session->budget, session_elapsed(session),
		      MIN(now->paused_ns - then->paused_ns,
			  exposed_ns * state->window.trial.speedup / 100), 0);
}

void agenda_note_window(struct session *session, bool kept)
{
	const struct window *window = &session->experiments.window;
	uint64_t length_ns = session->now - MIN(session->experiments.began_at, session->now);
	double share = verdicts_drag_share(&session->verdicts);
	struct agenda *agenda = &session->agenda;

	charge_pauses(session, length_ns);
	agenda->drag_next = agenda->drag_next && kept;
	agenda->drained = kept && (window->kind == WINDOW_DRAG || !window->trial.speedup);
	agenda->sped_up |= window->kind == WINDOW_TRIAL && window->trial.speedup;
	/* Baselines alone claim no gain, so they need no check. */
	if (window->kind != WINDOW_TRIAL)
		agenda->saved_ns -= (double)length_ns;
	else if (agenda->sped_up)
		agenda->saved_ns += (double)length_ns * share / (1 - share);
	agenda->saved_ns = MIN(agenda->saved_ns, MAX_SAVED_NS);
}
