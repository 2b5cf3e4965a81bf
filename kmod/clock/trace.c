// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "clock/trace.h"

/* Wakes can be a hundred times as many as pauses, and must not crowd them out. */
#define ROOM_FOR_WAKES	(COZ_RING_WORDS / 2)

struct coz_trace {
	void *rings;
	struct coz_ring_writer __percpu *writers;
};

void coz_trace_free(struct coz_trace *trace)
{
	if (!trace)
		return;
	coz_rings_free(trace->rings);
	free_percpu(trace->writers);
	kfree(trace);
}

int coz_trace_start(struct coz_session *session, u32 flags)
{
	struct coz_trace *trace;

	lockdep_assert_held(&session->lock);
	if (flags)
		return -EINVAL;
	if (rcu_access_pointer(session->trace))
		return -EEXIST;
	trace = kzalloc(sizeof(*trace), GFP_KERNEL);
	if (!trace)
		return -ENOMEM;
	trace->rings = coz_rings_alloc();
	trace->writers = alloc_percpu(struct coz_ring_writer);
	if (!trace->rings || !trace->writers) {
		coz_trace_free(trace);
		return -ENOMEM;
	}
	rcu_assign_pointer(session->trace, trace);
	return 0;
}

/* The caller holds the session's file, and only closing that takes the trace away. */
int coz_trace_map(struct coz_session *session, struct vm_area_struct *vma)
{
	struct coz_trace *trace = rcu_dereference_check(session->trace, true);

	return trace ? coz_rings_map(trace->rings, vma) : -EINVAL;
}

u64 coz_trace_lost(const struct coz_session *session)
{
	struct coz_trace *trace;
	u64 lost = 0;
	int cpu;

	rcu_read_lock();
	trace = coz_trace_of(session);
	if (trace) {
		for_each_possible_cpu(cpu)
			lost += READ_ONCE(per_cpu_ptr(trace->writers, cpu)->lost);
	}
	rcu_read_unlock();
	return lost;
}

struct coz_trace *coz_trace_detach(struct coz_session *session)
{
	return rcu_replace_pointer(session->trace, NULL, lockdep_is_held(&session->lock));
}

u64 coz_trace_name_waker(const struct coz_member *waker)
{
	struct pid_namespace *ns = waker->session->pid_ns;

	return (u64)task_tgid_nr_ns(waker->task, ns) << 32 | task_pid_nr_ns(waker->task, ns);
}

static void write_event(struct coz_trace *trace, const struct coz_member *member,
			struct coz_event *event, u32 room)
{
	event->pid = task_tgid_nr_ns(member->task, member->session->pid_ns);
	event->tid = task_pid_nr_ns(member->task, member->session->pid_ns);
	memcpy(event->name, member->task->comm, sizeof(event->name) - 1);
	coz_ring_write(trace->rings, this_cpu_ptr(trace->writers), event, sizeof(*event), room);
}

void coz_trace_pause(struct coz_trace *trace, const struct coz_member *member, u64 ended)
{
	struct coz_event event = {
		.kind = COZ_EVENT_PAUSE,
		.began = member->pause_began,
		.ended = ended,
	};

	write_event(trace, member, &event, COZ_RING_WORDS);
}

void coz_trace_wake(struct coz_trace *trace, const struct coz_member *member,
		    const struct coz_epoch *epoch, u64 now)
{
	const struct coz_clock *clock = &member->clock;
	const struct coz_wake *wake = coz_clock_peek_wake(clock, epoch);
	struct coz_event event = { .kind = COZ_EVENT_WAKE, .ended = now };

	if (!wake || wake->waker != COZ_WAKER_MEMBER || clock->pausing)
		return;
	event.began = wake->time;
	event.waker_pid = upper_32_bits(wake->ids);
	event.waker_tid = lower_32_bits(wake->ids);
	event.delay_ns = wake->paid - (clock->epoch == epoch->id ? clock->paid : 0);
	if (event.delay_ns)
		write_event(trace, member, &event, ROOM_FOR_WAKES);
}
