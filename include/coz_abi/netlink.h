/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: the control path. */
#ifndef COZ_ABI_NETLINK_H
#define COZ_ABI_NETLINK_H

/*
 * Generic netlink, in the initial network namespace only. GET_SESSION, START and STOP take SESSION,
 * and the other requests no attribute. ENOENT: no session has had that number since the module was
 * loaded. ESTALE, from GET_SESSION: it ended, and is no longer remembered.
 *
 * A session's description is SESSION, STATE, the PID of its opener, and MEMBERS to LOST_EVENTS. One
 * that has ended has ERROR, MESSAGE and KEPT_EXPERIMENTS too, unless its opener set no outcome.
 *
 * START and STOP don't wait, have no reply, and are harmless twice or after the end. STOP ends all
 * pauses at once; it is then for the opener to close the session. To wait for that, subscribe to
 * COZ_GENL_STATES, and ask GET_SESSION at first, after each event and after ENOBUFS.
 *
 * COZ_IOC_LISTEN, given a pointer to the __u32 port of a generic netlink socket, has the session's
 * own FORK, EXEC, MAP and EXIT events sent to that socket, in whatever network namespace the caller
 * is. They are of whole processes only, with the pids of the opener's namespace. Close the session
 * before the socket. EEXIST: the session has a listener. EINVAL: the port is 0.
 */
#define COZ_GENL_NAME		"coz"
#define COZ_GENL_VERSION	1
#define COZ_GENL_EVENTS		"events"	/* the multicast group for FORK, EXEC and EXIT */
#define COZ_GENL_STATES		"states"	/* and that for STATE */

#define COZ_CAN_PROBE		(1U << 0)	/* instructions */
#define COZ_CAN_PROBE_SYSCALLS	(1U << 1)
#define COZ_CAN_WALK_STACKS	(1U << 2)
#define COZ_CAN_FOLLOW_CGROUPS	(1U << 3)

enum coz_command {
	COZ_CMD_UNSPEC,
	COZ_CMD_GET_MODULE,	/* do: ABI_VERSION, MODULE_VERSION, ABILITIES */
	COZ_CMD_GET_SESSIONS,	/* dump: the description of each open one */
	COZ_CMD_FORK,		/* event, for threads too: SESSION, PID, TID, PARENT_PID */
	COZ_CMD_EXEC,		/* event: SESSION, PID, TID */
	COZ_CMD_EXIT,		/* event, for threads too: SESSION, PID, TID */
	COZ_CMD_GET_SESSION,	/* do: its description */
	COZ_CMD_START,		/* do */
	COZ_CMD_STOP,		/* do */
	COZ_CMD_STATE,		/* event, when it has changed: SESSION, STATE */
	COZ_CMD_MAP,		/* event, when a process has joined or mapped code: as EXEC */
};

enum coz_attribute {
	COZ_ATTR_UNSPEC,
	COZ_ATTR_PAD,
	COZ_ATTR_ABI_VERSION,		/* u32 */
	COZ_ATTR_MODULE_VERSION,	/* string */
	COZ_ATTR_SESSION,		/* u32 */
	COZ_ATTR_PID,			/* u32 */
	COZ_ATTR_TID,			/* u32 */
	COZ_ATTR_PARENT_PID,		/* u32: the process that forked */
	COZ_ATTR_MEMBERS,		/* u32: live threads */
	COZ_ATTR_EXPERIMENTS,		/* u64: begun so far */
	COZ_ATTR_SAMPLES,		/* u64 */
	COZ_ATTR_LOST_SAMPLES,		/* u64 */
	COZ_ATTR_MISSED_MEMBERS,	/* u64 */
	COZ_ATTR_LOST_EVENTS,		/* u64 */
	COZ_ATTR_STATE,			/* u32: enum coz_state */
	COZ_ATTR_ABILITIES,		/* u32: COZ_CAN_* */
	COZ_ATTR_ERROR,			/* u32, and the next two: from struct coz_outcome */
	COZ_ATTR_MESSAGE,		/* string */
	COZ_ATTR_KEPT_EXPERIMENTS,	/* u64 */
	__COZ_ATTR_COUNT
};

#define COZ_ATTR_MAX		(__COZ_ATTR_COUNT - 1)

#endif
