// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>

#include "clock/experiment.h"
#include "clock/pause.h"
#include "clock/site.h"
#include "members/member.h"
#include "path/follow.h"
#include "points/calls.h"
#include "points/visit.h"

/* The last thread to leave this CPU with its counters unread. It may be gone: only a key. */
static DEFINE_PER_CPU(const struct task_struct *, unpolled);

/* Returns the span of the request that ends here, or 0. */
static u64 count_visits(struct coz_session *session, struct coz_probe_action action, u32 count,
			const struct coz_passage *passage)
{
	u64 span_ns = 0;

	if (action.edge == COZ_PROBE_BEGIN) {
		coz_latency_begin(&session->latencies, action.slot, count, passage);
		return 0;
	}
	if (action.edge == COZ_PROBE_END)
		span_ns = coz_latency_end(&session->latencies, action.slot, count, passage);
	this_cpu_ptr(session->cpus)->tally.visits[action.point] += count;
	return span_ns;
}

static bool may_be_edge(struct coz_session *session, const struct coz_live_experiment *experiment,
			struct coz_probe_action action, u64 span_ns, u64 now)
{
	if (action.edge != COZ_PROBE_END)
		return !action.edge;
	return action.point == experiment->window_point &&
	       coz_latency_pass_rule(&session->latencies, action.slot, span_ns,
				     READ_ONCE(experiment->result.window) != COZ_WINDOW_UNOPENED,
				     coz_elapsed(READ_ONCE(experiment->next_edge), now));
}

static void enter_call(struct coz_member *member, struct coz_probe_action action,
		       const struct coz_call_key *key, const struct coz_passage *passage)
{
	struct coz_session *session = member->session;
	struct coz_call_start start = { .time = passage->now };

	if (passage->clock) {
		start.epoch = passage->clock->epoch;
		start.virtual_time = coz_clock_read(passage->clock);
	}
	coz_latency_enter_call(&session->latencies, action.slot,
			       coz_calls_put(session->calls, key, &start), passage);
	/* A goroutine waits without its thread, which goes on to other work or to none. */
	if (!key->stack)
		passage->requests->open |= BIT(action.slot);
}

/* Whether a timed call ends here. */
static bool pass_call(struct coz_member *member, struct coz_probe_action action,
		      struct pt_regs *regs, const struct coz_passage *passage)
{
	struct coz_call_key key = coz_call_key(regs, action.slot, action.call & COZ_PROBE_GO);
	struct coz_session *session = member->session;
	struct coz_call_start start;

	if (action.edge == COZ_PROBE_BEGIN) {
		enter_call(member, action, &key, passage);
		coz_follow_visit(member, action, passage->now);
		return false;
	}
	if (!coz_calls_take(session->calls, &key, &start) ||
	    !coz_latency_adopt_call(&session->latencies, action.slot, &start, passage))
		return false;
	/* The thread may have begun other calls since. */
	member->path.requests[action.slot] = start.time;
	return true;
}

void coz_point_visit(struct coz_member *member, struct coz_probe_action action,
		     struct pt_regs *regs)
{
	struct coz_session *session = member->session;
	struct coz_clock *clock = &member->clock;
	u64 now = ktime_get_mono_fast_ns();
	struct coz_live_experiment *experiment = coz_experiment_at(session, now);
	struct coz_passage passage = {
		.now = now,
		.born = current->start_time,
		.requests = &member->requests,
	};
	u64 span_ns;

	if (experiment) {
		coz_clock_update(clock, &experiment->epoch, now);
		/* A request's own credit must fall between its two edges, or its latency is only noise. */
		if (action.edge)
			coz_clock_synchronise(clock, &experiment->epoch, coz_current_site());
		passage.clock = clock;
		passage.speedup = experiment->epoch.speedup;
	}
	if (!action.call || pass_call(member, action, regs, &passage)) {
		coz_follow_visit(member, action, now);
		span_ns = count_visits(session, action, 1, &passage);
		if (experiment && may_be_edge(session, experiment, action, span_ns, now))
			coz_experiment_visit(experiment, session, action.point, clock);
	}
	if (experiment)
		coz_pause_if_owing(member, &experiment->epoch);
}

/* Another thread's clock is not ours to use, so these visits go by that of the experiment. */
static void notice_late(struct coz_session *session, struct coz_live_experiment *experiment,
			u64 now, struct coz_probe_action action, u32 count)
{
	struct coz_clock clock;

	coz_clock_start(&clock, &experiment->epoch, now, atomic64_read(&experiment->epoch.total));
	count_visits(session, action, count, &(struct coz_passage){ .clock = &clock });
}

/* Any thread may have made these visits. Only at a sample can they be an edge of a window. */
static void notice(struct coz_member *member, struct coz_probe_action action, u32 count,
		   enum coz_poll why)
{
	struct coz_session *session = member->session;
	u64 now;
	struct coz_live_experiment *experiment = coz_experiment_running(session, &now);

	if (!experiment) {
		count_visits(session, action, count, &(struct coz_passage){ 0 });
	} else if (member->task != current) {
		notice_late(session, experiment, now, action, count);
	} else {
		coz_clock_update(&member->clock, &experiment->epoch, now);
		count_visits(session, action, count,
			     &(struct coz_passage){ .clock = &member->clock });
		if (why == COZ_POLL_SAMPLE && action.edge != COZ_PROBE_BEGIN)
			coz_experiment_visit(experiment, session, action.point, &member->clock);
	}
}

static bool poll_counters(struct coz_member *member, enum coz_poll why)
{
	struct coz_counters *counters = &member->session->counters;

	return !coz_counters_have_probes(counters) ||
	       coz_counters_read(counters, why, notice, member);
}

void coz_points_poll_at_sample(struct coz_member *member)
{
	poll_counters(member, COZ_POLL_SAMPLE);
}

void coz_points_poll_at_switch(struct coz_member *member)
{
	enum coz_poll why = member->task->flags & PF_EXITING ? COZ_POLL_EXIT : COZ_POLL_SWITCH;

	if (!poll_counters(member, why))
		__this_cpu_write(unpolled, member->task);
}

/* Else the last visits before a lull would be seen only after it. */
void coz_points_catch_up(void)
{
	const struct task_struct *task = __this_cpu_read(unpolled);
	struct coz_member *member = task ? coz_member_find(task) : NULL;

	__this_cpu_write(unpolled, NULL);
	if (member)
		poll_counters(member, COZ_POLL_SAMPLE);
}

void coz_on_syscall(void *unused, struct pt_regs *regs, long number)
{
	const struct coz_numbered_probes *probes;
	struct coz_member *member;
	unsigned long flags;

	local_irq_save(flags);
	/* A 32-bit call has other numbers. */
	member = in_compat_syscall() ? NULL : coz_member_find(current);
	probes = member ? coz_numbered_probes_read(&member->session->syscalls.probes) : NULL;
	for (u32 i = 0; probes && i < probes->count; i++) {
		if (READ_ONCE(probes->list[i].number) == number && number <= COZ_MAX_SYSCALL &&
		    !coz_rest_bars(&member->session->rest, probes->list[i].action.point))
			coz_point_visit(member, probes->list[i].action, regs);
	}
	local_irq_restore(flags);
}
