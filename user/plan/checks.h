/* SPDX-License-Identifier: GPL-2.0 */
/* Weighs each window for signs of rate-limited load and of spin-waits, and keeps what is found. */
#ifndef PLAN_CHECKS_H
#define PLAN_CHECKS_H

#include "record/session.h"

void verdicts_init(struct verdicts *verdicts);
void verdicts_add_point(struct verdicts *verdicts);
void verdicts_clear(struct verdicts *verdicts);

/* The window that has just been collected. @overdue: it met its deadline. */
void verdicts_weigh(struct session *session, const struct coz_result *result, bool overdue);

bool verdicts_is_waiting(const struct verdicts *verdicts, const struct target *line);

/* The share of the time that should go to drags. */
double verdicts_drag_share(const struct verdicts *verdicts);

/* Whether a point may yet turn out to be rate-limited within the next few drags. */
bool verdicts_pending(const struct verdicts *verdicts);

bool verdicts_all_limited(const struct verdicts *verdicts);

/* These borrow from @verdicts. The second gives those that it has not given before. */
struct profile_verdicts verdicts_all(const struct verdicts *verdicts);
struct profile_verdicts verdicts_take_new(struct verdicts *verdicts);

#endif
