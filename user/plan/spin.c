// SPDX-License-Identifier: GPL-2.0
#include "plan/spin.h"

#include <glib.h>

#define CONTROL_SPEEDUP	15
#define TELLING_SPEEDUP	50
#define MIN_CONTROL_SAMPLES 30
#define MAX_CONTROL_REQUESTS 4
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
#define SCORE_WAITING	5
/* Code with less of the path gains nothing, whatever it is called. */
#define MIN_PATH_SHARE	0.01
/* The most that work may grow, as a share of a wait's growth, and still be told from one. */
#define MAX_WORK_GROWTH	0.4

static bool knows_control(const struct spin *spin)
{
	return spin->control_samples >= MIN_CONTROL_SAMPLES && spin->control_visits;
}

static bool is_mostly_in_line(const struct spin_window *window)
{
	return 2 * window->selected_ns > window->real_ns;
}

static int score_of(const struct spin *spin, const struct spin_window *window)
{
	double control = (double)spin->control_ns / (double)spin->control_visits;
	double each = (double)window->selected_ns / (double)(window->visits + window->overdue);
	bool grown = each * (1 - GROWTH * window->speedup / 100) > control;

	if (!window->overdue && grown)
		return SCORE_GROWN;
	if (!window->overdue)
		return each * (1 - STEADINESS * window->speedup / 100) > control ? 0 : SCORE_STEADY;
	/* A program that has run out of work misses deadlines too, but not in this line. */
	return grown && is_mostly_in_line(window) ? SCORE_OVERDUE : 0;
}

bool spin_observe(struct spin *spin, const struct spin_window *window)
{
	if (spin->waiting)
		return false;
	/* Overdue ones too: a long stretch in the line with no visits may be its habit. */
	if (window->speedup <= CONTROL_SPEEDUP) {
		spin->control_ns += window->selected_ns;
		spin->control_samples += window->selected_samples;
		spin->control_visits += window->visits;
	}
	if (window->speedup < TELLING_SPEEDUP || !knows_control(spin))
		return false;
	spin->score += score_of(spin, window);
	spin->score = MAX(spin->score, SCORE_FLOOR);
	spin->waiting = spin->score >= SCORE_WAITING;
	return spin->waiting;
}

/*
 * Pauses come of all of a thread's time in the line, and are made up for only by the part that is on
 * the path. The rest holds back the visits.
 */
bool spin_is_mimicked(struct path_role role)
{
	return role.path_share >= MIN_PATH_SHARE &&
	       role.thread_share - role.path_share > MAX_WORK_GROWTH;
}

void spin_acquit(struct spin *spin)
{
	spin->waiting = false;
	spin->score = SCORE_FLOOR;
}

bool spin_needs_control(struct spin *spin, const struct spin_window *window)
{
	if (knows_control(spin) || window->speedup < TELLING_SPEEDUP ||
	    !is_mostly_in_line(window) || spin->control_requests == MAX_CONTROL_REQUESTS)
		return false;
	spin->control_requests++;
	return true;
}
