// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "pause.h"
#include "trace.h"
#include "trial.h"
#include "unexported.h"

/* It runs task work in places where it holds locks, or has no signal left to end a pause. */
static bool is_leaving(const struct task_struct *task)
{
	return (task->flags & (PF_EXITING | PF_POSTCOREDUMP)) || task->in_execve;
}

static bool may_pause(struct task_struct *task)
{
	/* The kernel's workers never return to user mode, which is the only safe place to wait. */
	if (is_leaving(task) || (task->flags & PF_USER_WORKER))
		return false;
	return task->prio >= MAX_RT_PRIO && !is_global_init(task);
}

static void count_pause(struct coz_member *member, const struct coz_epoch *epoch, u64 now)
{
	struct coz_tally *tally = &this_cpu_ptr(member->session->cpus)->tally;

	/* A sleep that began in an earlier experiment is none of this one's. */
	if (member->clock.pausing && member->pause_counted >= epoch->began)
		tally->paused_ns += max_t(s64, now - member->pause_counted, 0);
	member->pause_counted = now;
}

/* What the thread owes now. The pause goes on if that is above 0, and has ended if not. */
static s64 review_pause(struct coz_member *member)
{
	struct coz_clock *clock = &member->clock;
	struct coz_trial *trial;
	s64 debt = 0;
	u64 now;

	local_irq_disable();
	/* A session that has an experiment is still whole. */
	trial = coz_trial_running(member->session, &now);
	if (trial) {
		count_pause(member, &trial->epoch, now);
		coz_clock_update(clock, &trial->epoch, now);
		if (!signal_pending(current) && may_pause(current) && !coz_member_has_left(member))
			debt = coz_clock_debt(clock, &trial->epoch);
	}
	if (debt <= 0) {
		struct coz_trace *trace = coz_trace_of(member->session);

		if (trace && clock->pausing)
			coz_trace_pause(trace, member);
		coz_sampler_resume();
		/* Setting a timer is slow in a virtual machine, and is part of the pause. */
		if (trial)
			coz_clock_update(clock, &trial->epoch, ktime_get_mono_fast_ns());
		coz_clock_end_pause(clock);
		member->pause_queued = false;
	} else if (!clock->pausing) {
		this_cpu_ptr(member->session->cpus)->tally.pauses++;
		member->pause_began = now;
		coz_clock_begin_pause(clock);
		coz_sampler_hold(now);
	}
	local_irq_enable();
	return debt;
}

static void wait_a_while(s64 debt)
{
	ktime_t timeout = min_t(s64, debt, COZ_MAX_SLEEP_NS);

	if (debt <= COZ_MAX_SPIN_NS && single_task_running() && !coz_cpu_is_wanted()) {
		cpu_relax();
		return;
	}
	/* Interruptible, so that signals and the freezer never wait for us. */
	set_current_state(TASK_INTERRUPTIBLE);
	schedule_hrtimeout(&timeout, HRTIMER_MODE_REL);
}

static void serve_pause(struct callback_head *work)
{
	struct coz_member *member = container_of(work, struct coz_member, pause);
	s64 debt;

	while ((debt = review_pause(member)) > 0)
		wait_a_while(debt);
	coz_member_put(member);
}

void coz_pause_queue(struct coz_member *member, const struct coz_epoch *epoch)
{
	lockdep_assert_irqs_disabled();
	if (member->pause_queued)
		return;
	if (!may_pause(member->task)) {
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

void coz_pause_cancel(struct coz_member *member)
{
	if (coz_task_work_cancel(member->task, &member->pause))
		coz_member_put(member);
}
