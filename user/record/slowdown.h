/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps --max-slowdown: charges the budget with all but the pauses, and has the session rest when
 * merely watching the target costs too much. Without a bound, the session is always awake.
 */
#ifndef RECORD_SLOWDOWN_H
#define RECORD_SLOWDOWN_H

#include "record/session.h"

/* Before the session has members. It rests until the run begins. */
bool slowdown_open(struct session *session, GError **err);

/* Charges the time from the last reading of the status up to @now. Fails if no rest can help. */
bool slowdown_account(struct session *session, uint64_t now, GError **err);

/* Whether the running experiment has to be given up. */
bool slowdown_forbids(const struct session *session);

/* One of these two at each tick: for an experiment that begins or goes on, or while none does. */
bool slowdown_stay_awake(struct session *session, const struct coz_experiment *experiment,
			 GError **err);
bool slowdown_idle(struct session *session, GError **err);

/* How soon the next tick has to come. */
uint64_t slowdown_patience_ns(const struct session *session);

#endif
