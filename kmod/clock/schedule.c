// SPDX-License-Identifier: GPL-2.0
#include <linux/interrupt.h>
#include <linux/netdevice.h>

#include "clock/crowd.h"
#include "clock/experiment.h"
#include "clock/pause.h"
#include "clock/schedule.h"
#include "clock/site.h"
#include "clock/trace.h"
#include "members/lifecycle.h"
#include "members/member.h"
#include "points/visit.h"
#include "sample/sampler.h"

/* In a softirq current is a bystander, unless the softirq delivers what it has just sent. */
struct softirq_cause {
	const struct task_struct *sender;	/* these two are only ever compared */
	const struct sock *socket;
	enum coz_waker waker;
	unsigned int vector;
};

static DEFINE_PER_CPU(struct softirq_cause, softirq_causes);

static void leave_cpu(struct coz_member *member, struct coz_epoch *epoch, u64 now, bool blocks)
{
	coz_clock_update(&member->clock, epoch, now);
	if (blocks)
		coz_clock_block(&member->clock, epoch, coz_current_site());
	coz_clock_leave_cpu(&member->clock, epoch, &this_cpu_ptr(member->session->cpus)->clock);
}

static void take_cpu(struct coz_member *member, struct coz_epoch *epoch, u64 now, bool crowded)
{
	struct coz_cpu_clock *cpu = &this_cpu_ptr(member->session->cpus)->clock;
	struct coz_trace *trace = coz_trace_of(member->session);

	if (trace)
		coz_trace_wake(trace, member, epoch, now);
	if (coz_clock_take_cpu(&member->clock, epoch, cpu, now, crowded))
		coz_pause_queue(member, epoch);
	if (!member->pause_queued)
		coz_sampler_resume();
}

/* Under the run queue's lock, with interrupts off. */
void coz_on_switch(void *unused, bool preempted, struct task_struct *prev,
		   struct task_struct *next, unsigned int prev_state)
{
	struct coz_member *leaver = coz_member_find(prev);
	struct coz_member *taker = coz_member_find(next);
	struct coz_live_experiment *experiment = NULL;
	bool blocks = !preempted && prev_state;
	bool crowded = coz_crowd_switch(prev, next, blocks);
	u64 now;

	if (prev->flags & PF_KTHREAD)
		__this_cpu_write(softirq_causes.socket, NULL);
	if (leaver) {
		coz_lifecycle_watch_code(leaver);
		if (coz_counters_have_probes(&leaver->session->counters))
			coz_points_poll_at_switch(leaver);
		experiment = coz_experiment_running(leaver->session, &now);
		if (experiment)
			leave_cpu(leaver, &experiment->epoch, now, blocks);
	}
	if (taker) {
		coz_sampler_rearm();
		if (!leaver || leaver->session != taker->session)
			experiment = coz_experiment_running(taker->session, &now);
		if (experiment)
			take_cpu(taker, &experiment->epoch, now, crowded);
	}
}

/* Threaded NAPI does the work of NET_RX in kernel threads, which have no mark but their names. */
static bool in_napi_thread(void)
{
	return in_task() && (current->flags & PF_KTHREAD) && softirq_count() &&
	       (str_has_prefix(current->comm, "napi/") ||
		str_has_prefix(current->comm, "backlog_napi/"));
}

/* COZ_WAKER_MEMBER here means the current thread, whoever that is. */
static __always_inline enum coz_waker cause_of_this_context(void)
{
	if (in_task() && !(current->flags & PF_KTHREAD))
		return COZ_WAKER_MEMBER;
	if (in_task())
		return in_napi_thread() ? COZ_WAKER_OUTSIDE : COZ_WAKER_DEVICE;
	if (in_hardirq() || in_nmi())
		return COZ_WAKER_DEVICE;
	return __this_cpu_read(softirq_causes.waker);
}

/* The current thread, @sender, wakes @wakee, or sends to an outside @peer if that is NULL. */
static void send(struct coz_member *sender, struct coz_member *wakee, const void *peer)
{
	struct coz_wake wake = { .waker = COZ_WAKER_MEMBER };
	struct coz_live_experiment *experiment =
		coz_experiment_running(sender->session, &wake.time);

	if (!experiment)
		return;
	coz_clock_update(&sender->clock, &experiment->epoch, wake.time);
	coz_clock_synchronise(&sender->clock, &experiment->epoch, coz_current_site());
	coz_pause_if_owing(sender, &experiment->epoch);
	if (!wakee) {
		coz_clock_send_outside(&sender->clock, &experiment->epoch, (uintptr_t)peer);
		return;
	}
	wake.epoch = experiment->epoch.id;
	wake.paid = sender->clock.paid;
	if (coz_trace_of(sender->session))
		wake.ids = coz_trace_name_waker(sender);
	coz_clock_post_wake(&wakee->clock, &wake);
}

static void wake_from_elsewhere(struct coz_member *wakee, enum coz_waker waker)
{
	struct coz_wake wake = { .waker = waker };
	struct coz_live_experiment *experiment = coz_experiment_running(wakee->session, &wake.time);

	if (!experiment)
		return;
	wake.epoch = experiment->epoch.id;
	wake.peer = in_task() && !in_napi_thread() ?
		    (uintptr_t)current : (uintptr_t)this_cpu_ptr(&softirq_causes)->socket;
	coz_clock_post_wake(&wakee->clock, &wake);
}

/* Under @task's pi_lock, with interrupts off. */
void coz_on_waking(void *unused, struct task_struct *task)
{
	struct coz_member *sender = NULL;
	struct coz_member *wakee;
	enum coz_waker waker;

	if (task == current || (task->flags & PF_KTHREAD))
		return;
	wakee = coz_member_find(task);
	waker = cause_of_this_context();
	if (waker == COZ_WAKER_MEMBER) {
		sender = coz_member_find(current);
		if (sender && wakee && sender->session == wakee->session) {
			send(sender, wakee, NULL);
			return;
		}
		waker = COZ_WAKER_OUTSIDE;
	}
	/* A transmission has told the outside already. */
	if (sender && in_task())
		send(sender, NULL, task);
	if (wakee)
		wake_from_elsewhere(wakee, waker);
}

void coz_on_softirq(void *unused, unsigned int vector)
{
	struct softirq_cause *cause = this_cpu_ptr(&softirq_causes);

	cause->socket = NULL;
	cause->vector = vector;
	if (vector != NET_RX_SOFTIRQ) {
		cause->waker = COZ_WAKER_DEVICE;
		return;
	}
	cause->waker = cause->sender == current ? COZ_WAKER_MEMBER : COZ_WAKER_OUTSIDE;
	cause->sender = NULL;
}

/* In the few instructions before a softirq's handler, this still tells of the one before. */
bool coz_in_foreign_softirq(u16 *vector)
{
	const struct softirq_cause *cause = this_cpu_ptr(&softirq_causes);

	if (!in_serving_softirq() ||
	    (cause->vector == NET_RX_SOFTIRQ && cause->waker == COZ_WAKER_MEMBER))
		return false;
	*vector = cause->vector;
	return true;
}

/* A client on another machine, or a busy one on this, is sent to without being woken. */
void coz_on_transmit(void *unused, struct sk_buff *packet)
{
	struct coz_member *sender;
	unsigned long flags;

	local_irq_save(flags);
	sender = cause_of_this_context() == COZ_WAKER_MEMBER ? coz_member_find(current) : NULL;
	/* Only a device with no queue, like loopback or veth, delivers within the transmission. */
	this_cpu_ptr(&softirq_causes)->sender =
		sender && (packet->dev->priv_flags & IFF_NO_QUEUE) ? current : NULL;
	if (sender && in_task())
		send(sender, NULL, packet->sk);
	local_irq_restore(flags);
}

/* Names the connection that the wakes which follow in this softirq, or thread, come from. */
void coz_on_receive(void *unused, COZ_RECEIVE_ARGS)
{
	if (in_serving_softirq() || in_napi_thread())
		this_cpu_ptr(&softirq_causes)->socket = socket;
}
