/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. */
#ifndef COZ_NETLINK_H
#define COZ_NETLINK_H

#include <coz_abi.h>

struct coz_session;
struct task_struct;

int coz_netlink_init(void);
void coz_netlink_exit(void);

/* Under the session's lock. */
int coz_netlink_listen(struct coz_session *session, u32 port);

/* Safe in any hook. */
void coz_netlink_announce(struct coz_session *session, enum coz_command event,
			  struct task_struct *task);

/* May sleep. */
void coz_netlink_announce_state(u32 session, enum coz_state state);

#endif
