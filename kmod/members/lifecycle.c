// SPDX-License-Identifier: GPL-2.0
#include <linux/poll.h>

#include "clock/experiment.h"
#include "clock/site.h"
#include "members/domain.h"
#include "members/lifecycle.h"
#include "members/member.h"
#include "path/follow.h"
#include "uapi/events.h"

#define MAP_PERIOD	(HZ / 10)
#define MAPS_PER_PERIOD	16

/* Brings the current thread's clock up to date at a point where another thread depends on it. */
static struct coz_live_experiment *synchronise(struct coz_member *member)
{
	u64 now;
	struct coz_live_experiment *experiment = coz_experiment_running(member->session, &now);

	lockdep_assert_irqs_disabled();
	if (experiment) {
		coz_clock_update(&member->clock, &experiment->epoch, now);
		coz_clock_synchronise(&member->clock, &experiment->epoch, coz_current_site());
	}
	return experiment;
}

/* In the parent, after the fork can no longer fail and before the child first runs. */
void coz_on_fork(void *unused, COZ_FORK_ARGS)
{
	struct coz_member *parent, *member;
	unsigned long flags;

	rcu_read_lock();
	parent = coz_member_find(current);
	if (parent) {
		local_irq_save(flags);
		synchronise(parent);
		local_irq_restore(flags);
		if (!READ_ONCE(parent->session->domain) &&
		    coz_member_add(parent->session, child, parent) < 0)
			atomic64_inc(&parent->session->missed_members);
	}
	coz_domains_meet_child(child, parent);
	member = coz_member_find(child);
	if (member)
		coz_events_announce(member->session, COZ_CMD_FORK, child);
	rcu_read_unlock();
}

void coz_on_exec(void *unused, struct task_struct *task, pid_t old_tid,
		 struct linux_binprm *program)
{
	struct coz_member *member;

	rcu_read_lock();
	member = coz_member_find(task);
	if (member) {
		/* The new program may come to have just as many. */
		WRITE_ONCE(member->code_pages, 0);
		coz_events_announce(member->session, COZ_CMD_EXEC, task);
	}
	rcu_read_unlock();
}

/* The first thread's member speaks for the process. A race can only repeat an event. */
void coz_lifecycle_announce_code(struct coz_member *member, unsigned long pages)
{
	struct coz_member *first = coz_member_find(current->group_leader) ?: member;
	u16 period = jiffies / MAP_PERIOD;

	if (READ_ONCE(first->code_pages) != pages) {
		u16 maps = READ_ONCE(first->map_period) == period ? READ_ONCE(first->maps) : 0;

		/* A JIT may change its pages all the time. The thread will look again. */
		if (maps == MAPS_PER_PERIOD)
			return;
		WRITE_ONCE(first->map_period, period);
		WRITE_ONCE(first->maps, maps + 1);
		WRITE_ONCE(first->code_pages, pages);
		coz_events_announce(member->session, COZ_CMD_MAP, current);
	}
	WRITE_ONCE(member->code_pages, pages);
}

static void last_member_exits(struct coz_member *member)
{
	struct coz_live_experiment *experiment;
	unsigned long flags;

	local_irq_save(flags);
	coz_follow_visit(member, (struct coz_probe_action){ .point = COZ_EXIT_POINT },
			 ktime_get_mono_fast_ns());
	experiment = synchronise(member);
	if (experiment)
		coz_experiment_last_exit(experiment, member->session, &member->clock);
	local_irq_restore(flags);
	wake_up_interruptible_all(&member->session->poll);
}

/* The member stays until coz_on_free(): it has yet to wake whoever waits for it. */
void coz_on_exit(void *unused, COZ_EXIT_ARGS)
{
	struct coz_member *member;

	/* Orders PF_EXITING before the search; pairs with the barrier in coz_member_add(). */
	smp_mb();
	rcu_read_lock();
	member = coz_member_find(task);
	if (member) {
		coz_events_announce(member->session, COZ_CMD_EXIT, task);
		if (coz_member_mark_exited(member))
			last_member_exits(member);
	}
	rcu_read_unlock();
}

/* A grace period after the task has left the task list and its CPU, so nothing can add it again. */
void coz_on_free(void *unused, struct task_struct *task)
{
	struct coz_member *member;

	rcu_read_lock();
	member = coz_member_find(task);
	if (member)
		coz_member_remove(member);
	rcu_read_unlock();
}
