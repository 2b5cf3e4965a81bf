/* SPDX-License-Identifier: GPL-2.0 */
/* The control path: what the generic netlink family "coz" says of the module and its sessions. */
#ifndef KERNEL_NETLINK_H
#define KERNEL_NETLINK_H

#include <coz_abi.h>
#include <stdint.h>

#include "base/error.h"

struct netlink;

struct netlink_session {
	uint32_t id;
	uint32_t state;		/* enum coz_state */
	uint32_t agent_pid;
	uint32_t members;
	uint64_t experiments;
	uint64_t samples;
	uint64_t lost_samples;
	uint64_t missed_members;
	uint64_t lost_events;
	bool has_outcome;
	struct coz_outcome outcome;
};

/* Fails unless the module is loaded, permitted and of our ABI version. */
struct netlink *netlink_open(GError **err);

/* Takes NULL. */
void netlink_close(struct netlink *link);

const char *netlink_module_version(const struct netlink *link);
uint32_t netlink_abilities(const struct netlink *link);

/* A new array of struct netlink_session, or NULL. */
GArray *netlink_sessions(struct netlink *link, GError **err);

/* @command is COZ_CMD_START or COZ_CMD_STOP. */
bool netlink_tell(struct netlink *link, enum coz_command command, uint32_t id, GError **err);

/* Describes the session once it has ended, or as it is at the @deadline of base/deadline.h. */
bool netlink_await_end(struct netlink *link, uint32_t id, int64_t deadline,
		       struct netlink_session *session, GError **err);

#endif
