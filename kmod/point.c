// SPDX-License-Identifier: GPL-2.0
#include "member.h"
#include "pause.h"
#include "point.h"
#include "probe.h"
#include "schedule.h"
#include "trial.h"

#define EDGES	(COZ_PROBE_BEGIN | COZ_PROBE_END)
#define KINDS	(COZ_PROBE_SYSCALL | COZ_PROBE_COUNTER)

/* The last thread to leave this CPU with its counters unread. It may be gone: only a key. */
static DEFINE_PER_CPU(const struct task_struct *, unpolled);

int coz_point_add_probe(struct coz_session *session, const struct coz_probe *request)
{
	struct coz_role role = { .point = request->point, .edge = request->flags & EDGES };
	u32 kind = request->flags & KINDS;
	int err;

	if (request->point >= COZ_MAX_POINTS || (request->flags & ~(EDGES | KINDS)) ||
	    role.edge == EDGES || kind == KINDS || (kind && request->semaphore))
		return -EINVAL;
	if (role.edge) {
		int slot = coz_flights_claim(&session->flights, role.point);

		if (slot < 0)
			return slot;
		role.slot = slot;
	}
	if (kind == COZ_PROBE_COUNTER)
		err = coz_counters_add(&session->counters, request->place, role);
	else if (kind == COZ_PROBE_SYSCALL)
		err = coz_syscalls_add(&session->syscalls, request->place, role);
	else
		err = coz_probe_add(session, request, role);
	if (err || !role.edge)
		return err;
	coz_flights_confirm(&session->flights, role.slot);
	/* Requests that passed here unseen would stay in flight for good. */
	if (kind != COZ_PROBE_COUNTER)
		coz_flights_reset(&session->flights, role.point);
	return 0;
}

static void remove_probes(struct coz_session *session, u32 points)
{
	coz_probes_remove(session, points);
	coz_syscalls_remove(&session->syscalls, points);
	coz_counters_remove(&session->counters, points);
}

int coz_point_clear(struct coz_session *session, u32 point)
{
	if (point >= COZ_MAX_POINTS)
		return -EINVAL;
	if (rcu_access_pointer(session->trial))
		return -EBUSY;
	remove_probes(session, BIT(point));
	coz_flights_reset(&session->flights, point);
	return 0;
}

void coz_points_remove(struct coz_session *session)
{
	remove_probes(session, U32_MAX);
}

static void count_visits(struct coz_session *session, struct coz_role role, u32 count,
			 const struct coz_clock *clock, struct coz_requests *requests)
{
	if (role.edge == COZ_PROBE_BEGIN) {
		coz_flight_begin(&session->flights, role.slot, count, clock, requests);
		return;
	}
	if (role.edge == COZ_PROBE_END)
		coz_flight_end(&session->flights, role.slot, count, clock, requests);
	this_cpu_ptr(session->cpus)->tally.visits[role.point] += count;
}

void coz_point_visit(struct coz_member *member, struct coz_role role)
{
	struct coz_session *session = member->session;
	struct coz_clock *clock = &member->clock;
	u64 now;
	struct coz_trial *trial = coz_trial_running(session, &now);

	if (!trial) {
		count_visits(session, role, 1, NULL, &member->requests);
		return;
	}
	coz_clock_update(clock, &trial->epoch, now);
	/* A request's own credit must fall between its two edges, or its latency is only noise. */
	if (role.edge)
		coz_clock_synchronise(clock, &trial->epoch, coz_current_site());
	count_visits(session, role, 1, clock, &member->requests);
	if (role.edge != COZ_PROBE_BEGIN)
		coz_trial_visit(trial, session, role.point, clock);
	coz_pause_if_owing(member, &trial->epoch);
}

/* Another thread's clock is not ours to use, so these visits go by that of the experiment. */
static void notice_late(struct coz_session *session, struct coz_trial *trial, u64 now,
			struct coz_role role, u32 count)
{
	struct coz_clock clock;

	coz_clock_start(&clock, &trial->epoch, now, atomic64_read(&trial->epoch.total));
	count_visits(session, role, count, &clock, NULL);
}

void coz_point_notice(struct coz_member *member, struct coz_role role, u32 count, bool may_wake)
{
	struct coz_session *session = member->session;
	u64 now;
	struct coz_trial *trial = coz_trial_running(session, &now);

	if (!trial) {
		count_visits(session, role, count, NULL, NULL);
	} else if (member->task != current) {
		notice_late(session, trial, now, role, count);
	} else {
		coz_clock_update(&member->clock, &trial->epoch, now);
		count_visits(session, role, count, &member->clock, NULL);
		if (may_wake && role.edge != COZ_PROBE_BEGIN)
			coz_trial_visit(trial, session, role.point, &member->clock);
	}
}

void coz_points_poll_at_switch(struct coz_member *member)
{
	enum coz_poll why = member->task->flags & PF_EXITING ? COZ_POLL_EXIT : COZ_POLL_SWITCH;

	if (!coz_counters_poll(&member->session->counters, member, why))
		__this_cpu_write(unpolled, member->task);
}

/* Else the last visits before a lull would be seen only after it. */
void coz_points_catch_up(void)
{
	const struct task_struct *task = __this_cpu_read(unpolled);
	struct coz_member *member = task ? coz_member_find(task) : NULL;

	__this_cpu_write(unpolled, NULL);
	if (member)
		coz_counters_poll(&member->session->counters, member, COZ_POLL_SAMPLE);
}
