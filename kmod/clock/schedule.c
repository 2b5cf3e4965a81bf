// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/sch_generic.h>

#include "clock/crowd.h"
#include "clock/experiment.h"
#include "clock/pause.h"
#include "clock/schedule.h"
#include "clock/site.h"
#include "clock/trace.h"
#include "clock/waits.h"
#include "clock/waker.h"
#include "members/lifecycle.h"
#include "members/member.h"
#include "path/follow.h"
#include "points/visit.h"
#include "sample/lockstep.h"
#include "sample/sampler.h"
#include "session/cost.h"

static void leave_cpu(struct coz_member *member, struct coz_live_experiment *experiment, u64 now,
		      bool blocks, bool strands)
{
	struct coz_session_cpu *cpu = this_cpu_ptr(member->session->cpus);
	bool throttled = !blocks && coz_task_is_throttled(member->task);
	struct coz_quota_table *quotas = &member->session->quotas;
	struct coz_clock *clock = &member->clock;
	u32 site = blocks ? coz_current_site() : 0;
	bool waits = blocks && !clock->pausing;
	u8 quota;

	member->path.pausing = clock->pausing;
	coz_path_leave_cpu(&member->path, &cpu->path, member->session->peers, now,
			   waits ? site | 1 : 0);
	if (throttled) {
		coz_quota_table_note_throttle(quotas, member->task);
		member->path.throttled = true;
	}
	quota = coz_quota_table_find(quotas, member->task, &member->quota);
	/* If it blocked just as the quota ran out, it is the others that are throttled. */
	if (quota && (throttled || strands))
		coz_path_throttle(&cpu->path, quota);
	if (!experiment)
		return;
	coz_clock_update(clock, &experiment->epoch, now);
	coz_cost_charge(clock, experiment, cpu);
	if (blocks)
		coz_clock_block(clock, &experiment->epoch, site);
	if (waits && coz_wait_may_be_selected(member, experiment))
		coz_wait_begin(member, experiment);
	coz_clock_leave_cpu(clock, &experiment->epoch, &cpu->clock);
	if (experiment->epoch.more_cpus)
		coz_wait_note_queue(member, &experiment->epoch);
	if (quota && throttled)
		WRITE_ONCE(experiment->quotas[quota].has_run_out, true);
	if (quota)
		coz_wait_charge_quota(member, experiment);
}

/* Behind other members, since @ready or its last throttle. */
static u64 time_queued(const struct coz_member *member, const struct coz_cpu_path *cpu, u64 ready)
{
	return coz_elapsed(max(ready, cpu->throttles[member->quota.number].released), cpu->left);
}

static void take_cpu(struct coz_member *member, struct coz_live_experiment *experiment, u64 now,
		     bool crowded, bool after_outsider)
{
	struct coz_session_cpu *cpu = this_cpu_ptr(member->session->cpus);
	bool was_throttled = READ_ONCE(member->path.throttled);
	struct coz_absence absence = {};
	struct coz_clock *clock = &member->clock;
	struct coz_trace *trace;
	bool credited, held;

	coz_follow_take_cpu(member, cpu, now, &absence);
	if (!experiment)
		return;
	if (!clock->pausing)
		cpu->tally.queued_ns += time_queued(member, &cpu->path,
						    max(absence.ready, experiment->epoch.began));
	if (was_throttled || absence.throttled_ns)
		WRITE_ONCE(experiment->quotas[member->quota.number].has_run_out, false);
	trace = coz_trace_of(member->session);
	if (trace)
		coz_trace_wake(trace, member, &experiment->epoch, now);
	credited = experiment->selection.waits & (BIT(absence.wait) | BIT(COZ_WAIT_CPU));
	if (credited && coz_wait_end(member, experiment, &absence, now, after_outsider))
		coz_follow_request_stack(member);
	if (absence.throttled_ns)
		coz_quota_skip_hand_over(&cpu->clock, now, absence.throttled_ns);
	held = coz_clock_take_cpu(clock, &experiment->epoch, &cpu->clock, now, crowded);
	if (absence.throttled_ns)
		held |= coz_wait_end_throttle(member, experiment, absence.throttled_ns);
	if (credited && !clock->pausing)
		coz_clock_announce(clock, &experiment->epoch);
	if (held)
		coz_pause_queue(member, &experiment->epoch);
	if (!member->pause_queued)
		coz_sampler_resume();
	coz_lockstep_join(experiment, member->task, now);
}

/* Under the run queue's lock, with interrupts off. */
void coz_on_switch(void *unused, bool preempted, struct task_struct *prev,
		   struct task_struct *next, unsigned int prev_state)
{
	struct coz_member *leaver = coz_member_find(prev);
	struct coz_member *taker = coz_member_find(next);
	struct coz_live_experiment *experiment = NULL;
	bool blocks = !preempted && prev_state;
	bool strands = coz_crowd_is_stranded(next);
	bool crowded = coz_crowd_switch(prev, next, blocks);
	u64 now;

	if (prev->flags & PF_KTHREAD) {
		__this_cpu_write(coz_wake_causes.socket, NULL);
		__this_cpu_write(coz_wake_causes.role, COZ_ROLE_UNKNOWN);
	}
	if (!leaver && !taker)
		return;
	if (leaver) {
		coz_lifecycle_watch_code(leaver);
		if (coz_counters_have_probes(&leaver->session->counters))
			coz_points_poll_at_switch(leaver);
	}
	now = ktime_get_mono_fast_ns();
	if (leaver) {
		experiment = coz_experiment_at(leaver->session, now);
		leave_cpu(leaver, experiment, now, blocks, strands);
	}
	if (taker) {
		bool after_stranger = !leaver || leaver->session != taker->session;

		coz_sampler_rearm();
		if (after_stranger) {
			experiment = coz_experiment_at(taker->session, now);
			coz_cost_begin_charging(1 + is_idle_task(prev));
		} else if (!blocks && !leaver->clock.pausing) {
			this_cpu_ptr(taker->session->cpus)->tally.preemptions++;
		}
		take_cpu(taker, experiment, now, crowded, after_stranger && !is_idle_task(prev));
	}
}

/* Under the lock of @task's run queue, unless it wakes itself. */
void coz_on_wakeup(void *unused, struct task_struct *task)
{
	struct coz_member *member;

	coz_crowd_enqueue(task);
	member = task != current && coz_task_is_throttled(task) ? coz_member_find(task) : NULL;
	if (member) {
		coz_quota_table_note_throttle(&member->session->quotas, task);
		WRITE_ONCE(member->path.throttled, true);
	}
}

/* Apart, since most kernels clear a wake on the stack, and a run with no pause needs none. */
static noinline void send_clock(struct coz_member *sender, struct coz_member *wakee, const void *peer,
				struct coz_live_experiment *experiment, u64 now)
{
	struct coz_wake wake = { .waker = COZ_WAKER_MEMBER, .time = now };

	coz_clock_update(&sender->clock, &experiment->epoch, wake.time);
	coz_clock_synchronise(&sender->clock, &experiment->epoch, coz_current_site());
	/* A pause just after a call would run beside it, and hold nothing up. */
	if (wakee || !sender->path.makes_calls)
		coz_pause_if_owing(sender, &experiment->epoch);
	if (!wakee) {
		coz_clock_send_outside(&sender->clock, &experiment->epoch, (uintptr_t)peer);
		return;
	}
	coz_clock_note_sharing(&sender->clock);
	coz_cost_charge(&sender->clock, experiment, this_cpu_ptr(sender->session->cpus));
	wake.overhead_ns = sender->clock.overhead_ns;
	wake.epoch = experiment->epoch.id;
	wake.paid = sender->clock.paid;
	if (coz_trace_of(sender->session))
		wake.ids = coz_trace_name_waker(sender);
	coz_clock_post_wake(&wakee->clock, &wake);
}

/* The current thread, @sender, wakes @wakee, or sends to an outside @peer if that is NULL. */
static __always_inline void send(struct coz_member *sender, struct coz_member *wakee,
				 const void *peer)
{
	struct coz_session *session = sender->session;
	u64 now = ktime_get_mono_fast_ns();
	struct coz_live_experiment *experiment = coz_experiment_at(session, now);

	this_cpu_ptr(session->cpus)->tally.hand_overs += !!wakee;
	if (!wakee)
		coz_path_send_outside(&sender->path, session->peers, (uintptr_t)peer, now);
	else if (coz_path_wake(&sender->path, &wakee->path, &this_cpu_ptr(session->cpus)->path, now))
		wakee->path.wake.release = coz_follow_stack_id(sender, now);
	if (experiment)
		send_clock(sender, wakee, peer, experiment, now);
}

static noinline void wake_from_elsewhere(struct coz_member *wakee, enum coz_waker waker)
{
	struct coz_wake wake = { .waker = waker, .time = ktime_get_mono_fast_ns() };
	struct coz_live_experiment *experiment = coz_experiment_at(wakee->session, wake.time);

	coz_wake_describe(wakee->task, &wakee->path, waker, wake.time,
			  READ_ONCE(wakee->requests.open));
	if (!experiment)
		return;
	wake.epoch = experiment->epoch.id;
	wake.peer = wakee->path.wake.peer;
	if (wakee->path.wake.wait == COZ_WAIT_NETWORK && READ_ONCE(wakee->clock.calling)) {
		wake.waker = COZ_WAKER_REPLY;
		wake.is_early = wakee->path.wake.is_early;
	}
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
	waker = wakee && coz_wake_interrupts(task, &wakee->path) ? COZ_WAKER_DEVICE :
								   coz_waker_of_this_context();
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

/* Such a device, like loopback or veth, delivers within the transmission, unless it was given one. */
static bool has_no_queue(const struct net_device *device)
{
	return (device->priv_flags & IFF_NO_QUEUE) &&
	       !rcu_dereference_raw(netdev_get_tx_queue(device, 0)->qdisc)->enqueue;
}

/* A client on another machine, or a busy one on this, is sent to without being woken. */
void coz_on_transmit(void *unused, struct sk_buff *packet)
{
	struct coz_member *sender = NULL;
	unsigned long flags;

	local_irq_save(flags);
	if (coz_waker_of_this_context() == COZ_WAKER_MEMBER)
		sender = coz_member_find(current);
	this_cpu_ptr(&coz_wake_causes)->sender =
		sender && has_no_queue(packet->dev) ? current : NULL;
	if (sender && in_task())
		send(sender, NULL, packet->sk);
	local_irq_restore(flags);
}
