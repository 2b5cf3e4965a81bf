/* SPDX-License-Identifier: GPL-2.0 */
/* Events for a timeline: pauses, and the wakes that carry delay. Most sessions ask for none. */
#ifndef COZ_TRACE_H
#define COZ_TRACE_H

#include "members/member.h"
#include "session/session.h"

struct coz_trace;

/* Under the session's lock. */
int coz_trace_start(struct coz_session *session, u32 flags);

int coz_trace_map(struct coz_session *session, struct vm_area_struct *vma);
u64 coz_trace_lost(const struct coz_session *session);

/* As the session closes: hooks may use what the first returns until a grace period has passed. */
struct coz_trace *coz_trace_detach(struct coz_session *session);
void coz_trace_free(struct coz_trace *trace);

/* NULL if the session doesn't trace. One that does is still whole. Needs an RCU read section. */
static inline struct coz_trace *coz_trace_of(const struct coz_session *session)
{
	return rcu_dereference_check(session->trace, rcu_read_lock_any_held());
}

/* The rest: with interrupts off. What a member's wake carries as its ids. */
u64 coz_trace_name_waker(const struct coz_member *waker);

/* On the member's own CPU: as its pause ends, and before its clock takes a CPU. */
void coz_trace_pause(struct coz_trace *trace, const struct coz_member *member, u64 ended);
void coz_trace_wake(struct coz_trace *trace, const struct coz_member *member,
		    const struct coz_epoch *epoch, u64 now);

#endif
