/* SPDX-License-Identifier: GPL-2.0 */
/* When a slowdown check is due. Each comes right after a control, as a pair. */
#ifndef PLAN_PAIRS_H
#define PLAN_PAIRS_H

#include "plan/checks.h"

/* Starts with the first three, which are borrowed, and zeros. */
struct pairs {
	const struct checks *checks;
	const struct pace *pace;
	const struct budget *bound;	/* NULL if there is none */
	bool sped_up;		/* an experiment above 0% has run */
	bool drained;		/* the last window left no backlog */
	uint64_t nr_checks;
	double saved_ns;	/* the time that experiments have earned for checks */
};

/* Under a bound @check is as gentle as it has to be, to fit with its control. */
bool pairs_plan_check(const struct pairs *pairs, struct window *check);

bool pairs_are_cheap(const struct pairs *pairs);

/* If so, @check is planned. The first few need not be earned, but wait until they @may_begin. */
bool pairs_is_due(const struct pairs *pairs, bool may_begin, struct window *check);

/* Whether the @last window will do as the control of @check. */
bool pairs_have_control(const struct pairs *pairs, const struct window *last,
			const struct window *check);

/* For a window of any kind that has ended, whether or not it is @kept. */
void pairs_note_window(struct pairs *pairs, const struct window *window, uint64_t length_ns,
		       bool kept);

void pairs_note_verdict(struct pairs *pairs);

#endif
