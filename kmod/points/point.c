// SPDX-License-Identifier: GPL-2.0
#include "points/calls.h"
#include "points/copies.h"
#include "points/counters.h"
#include "points/point.h"
#include "points/probe.h"
#include "points/syscalls.h"
#include "session/session.h"

#define EDGES	(COZ_PROBE_BEGIN | COZ_PROBE_END)
#define KINDS	(COZ_PROBE_SYSCALL | COZ_PROBE_COUNTER)
#define CALLS	(COZ_PROBE_CALL | COZ_PROBE_GO)

int coz_point_add_probe(struct coz_session *session, const struct coz_probe *request)
{
	struct coz_probe_action action = { .point = request->point,
					   .edge = request->flags & EDGES,
					   .call = request->flags & CALLS };
	u32 kind = request->flags & KINDS;
	int err;

	if (request->point >= COZ_MAX_POINTS || (request->flags & ~(EDGES | KINDS | CALLS)) ||
	    action.edge == EDGES || kind == KINDS || (kind && request->semaphore))
		return -EINVAL;
	if (action.call && (action.call == COZ_PROBE_GO || !action.edge || kind))
		return -EINVAL;
	if (action.call && !session->calls) {
		session->calls = coz_calls_new();
		if (!session->calls)
			return -ENOMEM;
	}
	if (action.edge) {
		int slot = coz_latencies_claim(&session->latencies, action.point);

		if (slot < 0)
			return slot;
		action.slot = slot;
	}
	if (kind == COZ_PROBE_COUNTER)
		err = coz_counters_add(&session->counters, request->place, action);
	else if (kind == COZ_PROBE_SYSCALL)
		err = coz_syscalls_add(&session->syscalls, request->place, action);
	else
		err = coz_probe_add(session, request, action);
	if (err || !action.edge)
		return err;
	coz_latencies_confirm(&session->latencies, action.slot);
	/* Requests that passed here unseen would stay in flight for good. */
	if (kind != COZ_PROBE_COUNTER)
		coz_latencies_reset(&session->latencies, action.point);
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
	u32 points;

	if (point >= COZ_MAX_POINTS && point != COZ_ALL_POINTS)
		return -EINVAL;
	if (rcu_access_pointer(session->experiment))
		return -EBUSY;
	points = point == COZ_ALL_POINTS ? U32_MAX : BIT(point);
	remove_probes(session, points);
	for (point = 0; point < COZ_MAX_POINTS; point++) {
		if (points & BIT(point))
			coz_latencies_reset(&session->latencies, point);
	}
	return 0;
}

void coz_points_remove(struct coz_session *session)
{
	remove_probes(session, U32_MAX);
	coz_copies_close(session);
}
