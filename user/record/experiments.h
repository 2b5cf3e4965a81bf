/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the planner's trials in the kernel, one after another, and writes the good ones. */
#ifndef RECORD_EXPERIMENTS_H
#define RECORD_EXPERIMENTS_H

#include "record/session.h"

/* Collects the running experiment if it is over, and begins the next if there can be one. */
bool experiments_advance(struct session *session, bool window_closed, GError **err);

/* Collects the running experiment, if any, and begins no other. */
bool experiments_stop(struct session *session, GError **err);

#endif
