// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/sched/signal.h>

#include "clock/experiment.h"
#include "clock/pause.h"
#include "clock/trace.h"
#include "compat.h"
#include "path/follow.h"
#include "sample/sampler.h"
#include "unexported.h"

/* Passes over the uprobes that are under way. */
static atomic_t passes;

/* It runs task work in places where it holds locks, or has no signal left to end a pause. */
static bool is_leaving(const struct task_struct *task)
{
	return (task->flags & (PF_EXITING | PF_POSTCOREDUMP)) || task->in_execve;
}

bool coz_may_pause(struct task_struct *task)
{
	/* The kernel's workers never return to user mode, which is the only safe place to wait. */
	if (is_leaving(task) || (task->flags & PF_USER_WORKER))
		return false;
	return task->prio >= MAX_RT_PRIO && !is_global_init(task);
}

/* It holds one of its process's 32 slots for single steps, for which other threads may wait. */
static bool is_stepping(const struct task_struct *task)
{
	return task->utask && task->utask->active_uprobe;
}

static bool may_pause_now(const struct coz_member *member)
{
	return !signal_pending(current) && coz_may_pause(current) && !is_stepping(current) &&
	       !coz_member_has_left(member);
}

static void count_pause(struct coz_member *member, struct coz_live_experiment *experiment, u64 now)
{
	struct coz_session_cpu *cpu = this_cpu_ptr(member->session->cpus);

	/* A sleep that began in an earlier experiment is none of this one's. */
	if (member->clock.pausing && member->pause_counted >= experiment->epoch.began) {
		cpu->tally.paused_ns += coz_elapsed(member->pause_counted, now);
		cpu->held_ns += coz_elapsed(max(member->pause_counted, member->clock.arrived), now);
		/* In lockstep all CPUs would write this at once, and nothing reads it. */
		if (!coz_in_lockstep(&experiment->epoch))
			atomic64_add(coz_elapsed(member->pause_counted, now), &experiment->paused_ns);
	}
	if (member->clock.pausing)
		member->pause_counted = now;
}

static void begin_pause(struct coz_member *member, u64 now)
{
	this_cpu_ptr(member->session->cpus)->tally.pauses++;
	member->pause_began = now;
	member->pause_counted = now;
	coz_clock_begin_pause(&member->clock);
}

struct due {
	s64 ns;
	bool wastes_quota;	/* so it has to be spun */
	bool at_step;		/* whoever is queued for the CPU owes it too, so the CPU is kept */
};

/* Nothing is wasted in a probe's handler, which might hold a lock through the throttle. */
static struct due find_due(struct coz_member *member, struct coz_live_experiment *experiment,
			   bool in_task_work)
{
	const struct coz_epoch *epoch = &experiment->epoch;
	struct coz_clock *clock = &member->clock;
	u8 number = member->quota.number;
	s64 waste_ns = coz_quota_to_waste(&experiment->quotas[number], number, epoch, clock);

	if (!waste_ns || !in_task_work)
		return (struct due){ coz_clock_due(clock, epoch),
				     .at_step = coz_in_lockstep(epoch) && !clock->held };
	/* To spin on would overdraw the quota, which the cgroup would pay for later. */
	return (struct due){ coz_throttle_is_pending() ? 0 : waste_ns, true };
}

/* The pause goes on if what is due now is above 0, and has ended if not. */
static struct due review_pause(struct coz_member *member, bool in_task_work)
{
	struct coz_clock *clock = &member->clock;
	struct coz_live_experiment *experiment;
	struct due due = {};
	u64 now;

	local_irq_disable();
	/* A session that has an experiment is still whole. */
	experiment = coz_experiment_running(member->session, &now);
	if (experiment) {
		count_pause(member, experiment, now);
		coz_clock_update(clock, &experiment->epoch, now);
		if (may_pause_now(member))
			due = find_due(member, experiment, in_task_work);
	}
	if (due.ns <= 0) {
		struct coz_trace *trace = coz_trace_of(member->session);

		coz_sampler_resume();
		/* Setting a timer is slow in a virtual machine, and is part of the pause. */
		if (experiment && member->pause_began >= experiment->epoch.began) {
			now = ktime_get_mono_fast_ns();
			count_pause(member, experiment, now);
			coz_clock_update(clock, &experiment->epoch, now);
		}
		if (trace && clock->pausing)
			coz_trace_pause(trace, member,
					experiment ? member->pause_counted : ktime_get_mono_fast_ns());
		coz_clock_end_pause(clock);
		if (in_task_work)
			member->pause_queued = false;
	} else if (!clock->pausing) {
		begin_pause(member, now);
		/* Steps don't begin at samples. */
		if (!coz_in_lockstep(&experiment->epoch))
			coz_sampler_hold(now);
	}
	local_irq_enable();
	return due;
}

/* A debt can't shrink but by being served, so there is no need to watch the total meanwhile. */
static void spin(struct coz_member *member, s64 ns, bool even_if_crowded)
{
	u64 until = member->pause_counted + ns;
	bool owing;
	u64 now;

	do {
		cpu_relax();
		rcu_read_lock();
		owing = coz_experiment_running(member->session, &now) && now < until;
		rcu_read_unlock();
	} while (owing && (even_if_crowded || !coz_cpu_is_crowded()) && !coz_cpu_is_wanted() &&
		 !signal_pending(current));
}

static void wait_a_while(struct coz_member *member, struct due due, s64 longest_ns)
{
	ktime_t timeout = min(due.ns, longest_ns);
	bool even_if_crowded = due.wastes_quota || (due.at_step && due.ns <= COZ_MAX_SPIN_NS);

	if (even_if_crowded || (due.ns <= COZ_MAX_SPIN_NS && !coz_cpu_is_crowded())) {
		/* The scheduler may only want to take a sleeper off its queue. */
		if (coz_cpu_is_wanted())
			schedule();
		else
			spin(member, timeout, even_if_crowded);
		return;
	}
	/* Interruptible, so that signals and the freezer never wait for us. */
	set_current_state(TASK_INTERRUPTIBLE);
	schedule_hrtimeout(&timeout, HRTIMER_MODE_REL);
}

static void serve_pause(struct callback_head *work)
{
	struct coz_member *member = container_of(work, struct coz_member, pause);
	struct due due;

	/* The credit for the wait that it has just ended may be all that it owes. */
	local_irq_disable();
	coz_follow_walk_stack(member);
	local_irq_enable();
	while ((due = review_pause(member, true)).ns > 0)
		wait_a_while(member, due, COZ_MAX_SLEEP_NS);
	coz_member_put(member);
}

/* The current thread's member with a new reference, if it has a pause queued. */
static struct coz_member *get_owing_member(void)
{
	struct coz_member *member;

	rcu_read_lock();
	member = coz_member_find(current);
	if (member && READ_ONCE(member->pause_queued))
		refcount_inc(&member->refs);
	else
		member = NULL;
	rcu_read_unlock();
	return member;
}

/*
 * The task work comes too late if the instruction has to be stepped, so the pause begins here. But
 * whoever removes a uprobe waits for its handlers, so a long pause is left to the task work, or if
 * that finds the thread stepping, to its next sample, wake or visit.
 */
void coz_pause_at_probe(void)
{
	struct coz_member *member;
	struct due due;
	u64 until;
	s64 left;

	member = task_work_pending(current) && !atomic_read(&passes) ? get_owing_member() : NULL;
	if (!member)
		return;
	until = ktime_get_mono_fast_ns() + COZ_MAX_SLEEP_NS;
	while ((due = review_pause(member, false)).ns > 0 &&
	       (left = until - member->pause_counted) > 0)
		wait_a_while(member, due, left);
	coz_member_put(member);
}

void coz_pause_leave_probes(void)
{
	if (!COZ_UPROBE_HANDLER_HOLDS_LOCK)
		return;
	atomic_inc(&passes);
	fsleep(COZ_MAX_SLEEP_NS / NSEC_PER_USEC);
}

void coz_pause_return_to_probes(void)
{
	if (COZ_UPROBE_HANDLER_HOLDS_LOCK)
		atomic_dec(&passes);
}

void coz_pause_queue(struct coz_member *member, const struct coz_epoch *epoch)
{
	lockdep_assert_irqs_disabled();
	if (member->pause_queued)
		return;
	if (!coz_may_pause(member->task)) {
		/* That one keeps its debt, for its next program or for whoever waits for it. */
		if (!is_leaving(member->task))
			coz_clock_forgive(&member->clock, epoch);
		return;
	}

	/* The work can't run before interrupts are back on, so its reference is in time. */
	init_task_work(&member->pause, serve_pause);
	if (coz_task_work_add(member->task, &member->pause)) {
		refcount_inc(&member->refs);
		member->pause_queued = true;
	}
}

void coz_pause_for_step(struct coz_member *member, struct coz_live_experiment *experiment,
			bool in_user_mode)
{
	struct coz_trace *trace = coz_trace_of(member->session);
	struct coz_clock *clock = &member->clock;

	coz_pause_queue(member, &experiment->epoch);
	/* From user mode the task work comes next, so the interrupt is the first part of the pause. */
	begin_pause(member, clock->updated);
	if (in_user_mode && member->pause_queued)
		return;
	count_pause(member, experiment, ktime_get_mono_fast_ns());
	if (trace)
		coz_trace_pause(trace, member, member->pause_counted);
	coz_clock_update(clock, &experiment->epoch, member->pause_counted);
	coz_clock_put_off_pause(clock);
	if (!member->pause_queued)
		coz_clock_end_pause(clock);
}
