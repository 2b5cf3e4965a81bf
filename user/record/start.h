/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a session from having no members to the header of its run. */
#ifndef RECORD_START_H
#define RECORD_START_H

#include "record/session.h"

/* Either may wait for a deferred start, until @stop_fd is readable. */
bool start_attached(struct session *session, int stop_fd, GError **err);
bool start_launched(struct session *session, int stop_fd, GError **err);

#endif
