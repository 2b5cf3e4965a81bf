/* SPDX-License-Identifier: GPL-2.0 */
/* What runs next: the planner's choice, a check on the trials' honesty, or for now nothing. */
#ifndef PLAN_SCHEDULER_H
#define PLAN_SCHEDULER_H

#include "record/session.h"

/* Fills all of @window but its ranges. False if nothing may begin now. */
bool agenda_next(struct session *session, struct window *window);

/* The window that has just been collected. @kept: it measured enough visits. */
void agenda_note_window(struct session *session, bool kept);

/* Brings the budget up to date with the running window. */
void agenda_charge_pauses(struct session *session);

#endif
