// SPDX-License-Identifier: GPL-2.0
#include "plan/spin.h"

#include <glib.h>

#define CALM_SPEEDUP	15
#define TELLING_SPEEDUP	50
#define MIN_CALM_SAMPLES 30
#define MAX_CALM_REQUESTS 4
/*
 * The share of a pure wait's growth that counts. Work grows too where other threads make visits of
 * their own, which the pauses hold back: by half as much, if they make half of them.
 */
#define GROWTH		0.65
/* A short wait grows less, as pauses lag behind it: only less than this speaks against one. */
#define STEADINESS	0.5
#define SCORE_GROWN	1
#define SCORE_OVERDUE	2
#define SCORE_STEADY	(-2)
#define SCORE_FLOOR	(-10)
#define SCORE_VERDICT	5

static bool knows_calm(const struct spin *spin)
{
	return spin->calm_samples >= MIN_CALM_SAMPLES && spin->calm_visits;
}

static bool is_mostly_in_line(const struct spin_window *window)
{
	return 2 * window->selected_ns > window->real_ns;
}

static int score_of(const struct spin *spin, const struct spin_window *window)
{
	double calm = (double)spin->calm_ns / (double)spin->calm_visits;
	double each = (double)window->selected_ns / (double)(window->visits + window->overdue);
	bool grown = each * (1 - GROWTH * window->speedup / 100) > calm;

	if (!window->overdue && grown)
		return SCORE_GROWN;
	if (!window->overdue)
		return each * (1 - STEADINESS * window->speedup / 100) > calm ? 0 : SCORE_STEADY;
	/* A program that has run out of work misses deadlines too, but not in this line. */
	return grown && is_mostly_in_line(window) ? SCORE_OVERDUE : 0;
}

bool spin_observe(struct spin *spin, const struct spin_window *window)
{
	if (spin->waiting)
		return false;
	/* Overdue ones too: a long stretch in the line with no visits may be its habit. */
	if (window->speedup <= CALM_SPEEDUP) {
		spin->calm_ns += window->selected_ns;
		spin->calm_samples += window->selected_samples;
		spin->calm_visits += window->visits;
	}
	if (window->speedup < TELLING_SPEEDUP || !knows_calm(spin))
		return false;
	spin->score += score_of(spin, window);
	spin->score = MAX(spin->score, SCORE_FLOOR);
	spin->waiting = spin->score >= SCORE_VERDICT;
	return spin->waiting;
}

bool spin_needs_calm(struct spin *spin, const struct spin_window *window)
{
	if (knows_calm(spin) || window->speedup < TELLING_SPEEDUP || !is_mostly_in_line(window) ||
	    spin->calm_requests == MAX_CALM_REQUESTS)
		return false;
	spin->calm_requests++;
	return true;
}
