/* SPDX-License-Identifier: GPL-2.0 */
/* The events that go out on netlink. */
#ifndef COZ_EVENTS_H
#define COZ_EVENTS_H

#include <coz_abi.h>

struct coz_session;
struct genl_family;
struct task_struct;

enum coz_group { COZ_GROUP_EVENTS, COZ_GROUP_STATES };

/* @family has those multicast groups. Unregister it only after coz_events_exit(). */
void coz_events_init(const struct genl_family *family);
void coz_events_exit(void);

/* Under the session's lock. */
int coz_events_listen(struct coz_session *session, u32 port);

/* Safe in any hook. */
void coz_events_announce(struct coz_session *session, enum coz_command event,
			 struct task_struct *task);

/* May sleep. */
void coz_events_announce_state(u32 session, enum coz_state state);

#endif
