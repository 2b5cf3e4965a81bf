// SPDX-License-Identifier: GPL-2.0
#include "clock/trace.h"
#include "session/state.h"
#include "session/status.h"

void coz_session_status(const struct coz_session *session, struct coz_status *status)
{
	int cpu;

	*status = (struct coz_status){
		.state = coz_state_of(session),
		.members = atomic_read(&session->live_members),
		.held_members = READ_ONCE(session->nr_members),
		.objects = READ_ONCE(session->objects.count),
		.joined_members = READ_ONCE(session->nr_joined),
		.missed_members = atomic64_read(&session->missed_members),
		.lost_events = atomic64_read(&session->lost_events),
		.lost_trace_events = coz_trace_lost(session),
	};
	for_each_possible_cpu(cpu)
		status->lost_samples += READ_ONCE(per_cpu_ptr(session->cpus, cpu)->ring.lost);
	coz_session_tally(session, &status->tally);
}
