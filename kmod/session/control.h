/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to a session's state, from its opener or from netlink. */
#ifndef COZ_CONTROL_H
#define COZ_CONTROL_H

#include <coz_abi.h>

struct coz_session;

/* These two need the session's lock. */
int coz_control_ready(struct coz_session *session, u32 flags);
int coz_control_set_outcome(struct coz_session *session, const struct coz_outcome *outcome);

/* And these must not, since its opener may be stopped in the middle of an ioctl. */
void coz_control_start(struct coz_session *session);
void coz_control_stop(struct coz_session *session);

#endif
