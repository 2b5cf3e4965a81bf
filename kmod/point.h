/* SPDX-License-Identifier: GPL-2.0 */
/* Progress points, and the probes that visit them: uprobes, system calls, counters. */
#ifndef COZ_POINT_H
#define COZ_POINT_H

#include <coz_abi.h>

struct coz_member;
struct coz_session;

/* What a probe does to its point. */
struct coz_role {
	u8 point;
	u8 edge;	/* COZ_PROBE_BEGIN, COZ_PROBE_END or 0 */
	u8 slot;	/* of the point's flight, if there is an edge */
};

static inline bool coz_same_role(struct coz_role a, struct coz_role b)
{
	return a.point == b.point && a.edge == b.edge;
}

/* These three need the session's lock. */
int coz_point_add_probe(struct coz_session *session, const struct coz_probe *request);
int coz_point_clear(struct coz_session *session, u32 point);
void coz_points_remove(struct coz_session *session);

/* The current thread, @member, is at a probe. Needs interrupts off and no scheduler lock. */
void coz_point_visit(struct coz_member *member, struct coz_role role);

/*
 * @count visits, which any thread may have made, have been noticed on behalf of @member. Unless
 * @may_wake, they are no edge of a window, and scheduler locks may be held.
 */
void coz_point_notice(struct coz_member *member, struct coz_role role, u32 count, bool may_wake);

/* Reads the counters as @member leaves this CPU, or else leaves that to the CPU's next sample. */
void coz_points_poll_at_switch(struct coz_member *member);
void coz_points_catch_up(void);

#endif
