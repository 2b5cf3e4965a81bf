/* SPDX-License-Identifier: GPL-2.0 */
/* The time between getting ready and being started. */
#ifndef RECORD_DEFERRAL_H
#define RECORD_DEFERRAL_H

#include "record/session.h"

/*
 * For a session that is ready: returns once it has been started, with the targets' files read
 * afresh. Fails if it is stopped first, over netlink or by @stop_fd, or if the targets exit.
 */
bool deferral_await_start(struct session *session, int stop_fd, GError **err);

#endif
