// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "members/member.h"
#include "members/target.h"
#include "session/session.h"

static bool in_session(const struct coz_session *session, const struct task_struct *task)
{
	return coz_member_session_id(task) == session->id;
}

/* Returns how many threads joined, or a negative errno. */
static int add_threads(struct coz_session *session, struct task_struct *process, u32 *rival)
{
	struct task_struct *thread;
	int joined = 0;

	for_each_thread(process, thread) {
		int result = coz_member_add(session, thread, NULL);

		if (result == -EBUSY)
			*rival = coz_member_session_id(thread);
		if (result < 0)
			return result;
		joined += result;
	}
	return joined;
}

static int add_family(struct coz_session *session, u32 *rival)
{
	struct task_struct *process;
	int joined = 0;

	for_each_process(process) {
		int result;

		if (!coz_session_may_take(session, process) ||
		    !(in_session(session, process) ||
		      in_session(session, rcu_dereference(process->real_parent))))
			continue;
		result = add_threads(session, process, rival);
		if (result < 0)
			return result;
		joined += result;
	}
	return joined;
}

static int add_process(struct coz_session *session, struct coz_target *target)
{
	struct task_struct *task = pid_task(find_pid_ns(target->pid, session->pid_ns), PIDTYPE_PID);

	if (!task || !atomic_read(&task->signal->live))
		return -ESRCH;
	if (!coz_session_may_take(session, task))
		return -EINVAL;
	return add_threads(session, task, &target->rival);
}

int coz_target_add(struct coz_session *session, struct coz_target *target)
{
	int result;

	if (target->flags || target->reserved)
		return -EINVAL;
	if (session->domain)
		return -EEXIST;
	target->rival = 0;

	rcu_read_lock();
	result = add_process(session, target);
	rcu_read_unlock();
	if (result < 0)
		return result;

	/* A thread can fork just before it joins, so look until a whole pass finds nobody new. */
	do {
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
		rcu_read_lock();
		result = add_family(session, &target->rival);
		rcu_read_unlock();
	} while (result > 0);
	return result;
}
