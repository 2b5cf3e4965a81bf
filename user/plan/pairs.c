// SPDX-License-Identifier: GPL-2.0
#include "plan/pairs.h"

#define MAX_SAVED_NS	(2.0 * NS_PER_SECOND)
/* These need not be earned, while a point has no verdict. */
#define FIRST_CHECKS	3
/* A longer check would hold up the first answer, so it waits until experiments have earned it. */
#define CHEAP_CHECK_NS	(500 * NS_PER_MS)

bool pairs_plan_check(const struct pairs *pairs, struct window *check)
{
	unsigned int percent = checks_percent(pairs->checks);

	if (!window_plan_check(check, pairs->pace, NULL))
		return false;
	if (pairs->bound)
		percent = MIN(percent, LOAD_CHECK_PERCENT);
	for (; percent >= WINDOW_STEP_PERCENT; percent /= 2) {
		check->choice.speedup = percent / WINDOW_STEP_PERCENT * WINDOW_STEP_PERCENT;
		check->experiment.speedup = check->choice.speedup * WINDOW_PER_PERCENT;
		if (window_fits_twice(check, pairs->bound))
			return true;
	}
	return false;
}

static bool is_short(const struct window *window)
{
	return window->experiment.deadline_ns <= PACE_DEADLINE_FACTOR * CHEAP_CHECK_NS;
}

bool pairs_are_cheap(const struct pairs *pairs)
{
	struct window check;

	return !pairs->bound && !rhythm_is_throttled(&pairs->pace->rhythm) &&
	       window_plan_check(&check, pairs->pace, NULL) && is_short(&check);
}

/*
 * Pauses leave an open loop with a backlog, so a pair waits until a baseline has drained it. No gain
 * counts without a verdict, so the first pairs come early. Under a quota, pauses may only take the
 * place of throttling, so checks can rule a limit out but never find one.
 */
bool pairs_is_due(const struct pairs *pairs, bool may_begin, struct window *check)
{
	bool is_open = checks_are_open(pairs->checks);

	if (!pairs->drained || checks_share(pairs->checks) <= 0 ||
	    (!is_open && rhythm_is_throttled(&pairs->pace->rhythm)) ||
	    !pairs_plan_check(pairs, check))
		return false;
	if (is_open && pairs->nr_checks < FIRST_CHECKS && is_short(check))
		return may_begin;
	if (pairs->sped_up && checks_are_urgent(pairs->checks) && is_short(check))
		return true;
	return pairs->saved_ns > 0 && (is_open || is_short(check));
}

/* A baseline will do if no backlog came before it, or if it was too long for one to matter. */
bool pairs_have_control(const struct pairs *pairs, const struct window *last,
			const struct window *check)
{
	return !pairs->bound && !last->choice.speedup && !window_is_in_lockstep(last) &&
	       !checks_see_backlog(pairs->checks) && (!pairs->sped_up || !is_short(check));
}

void pairs_note_window(struct pairs *pairs, const struct window *window, uint64_t length_ns,
		       bool kept)
{
	double share = checks_share(pairs->checks);

	pairs->drained = kept && (window->kind == WINDOW_SLOWDOWN_CHECK || !window->choice.speedup);
	pairs->nr_checks += window->kind == WINDOW_SLOWDOWN_CHECK;
	pairs->sped_up |= window->kind == WINDOW_EXPERIMENT && window->choice.speedup;
	/* Baselines alone claim no gain, so they need no check. */
	if (window->kind != WINDOW_EXPERIMENT)
		pairs->saved_ns -= (double)length_ns;
	else if (pairs->sped_up)
		pairs->saved_ns += (double)length_ns * share / (1 - share);
	pairs->saved_ns = MIN(pairs->saved_ns, MAX_SAVED_NS);
}

/* What was saved up for it is no longer needed. */
void pairs_note_verdict(struct pairs *pairs)
{
	pairs->saved_ns = MIN(pairs->saved_ns, 0);
}
