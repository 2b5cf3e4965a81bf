/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Applies the rules of the critical path to members, and writes down the samples that they give.
 * All of these need interrupts off, on the CPU that the member is taking or running on.
 */
#ifndef COZ_FOLLOW_H
#define COZ_FOLLOW_H

#include "members/member.h"
#include "points/probe_action.h"
#include "session/session.h"

void coz_follow_write(struct coz_member *member, struct coz_session_cpu *cpu, u64 now);

static inline void coz_follow_take_cpu(struct coz_member *member, struct coz_session_cpu *cpu,
				       u64 now, struct coz_absence *absence)
{
	const struct coz_session *session = member->session;
	u64 woke = READ_ONCE(session->rest.ended);

	/* No hook saw what it did during the rest. */
	if (unlikely(member->path.left < woke)) {
		coz_path_start(&member->path, NULL, woke);
		member->path.wake.began = max(member->path.wake.began, woke);
	}
	coz_path_take_cpu(&member->path, &cpu->path, session->peers, now,
			  coz_quota_table_find(&session->quotas, member->task, &member->quota),
			  absence);
	if (unlikely(cpu->path.nr_samples))
		coz_follow_write(member, cpu, now);
}

/* Before the latency point's own figures have been told. */
void coz_follow_visit(struct coz_member *member, struct coz_probe_action action, u64 now);

/* Has its user stack walked as it next returns to user mode. False if it never will. */
bool coz_follow_request_stack(struct coz_member *member);

/* The same, and returns the id that the stack will be written with, or 0. */
u64 coz_follow_stack_id(struct coz_member *member, u64 now);

/* Does now what those have asked for, if anything. Only from the member's task work. */
void coz_follow_walk_stack(struct coz_member *member);

#endif
