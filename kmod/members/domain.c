// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "members/cgroup.h"
#include "members/domain.h"
#include "members/filter.h"
#include "members/member.h"
#include "points/probe.h"
#include "sample/sampler.h"
#include "session/session.h"

/* Long enough for a burst of newcomers to share one pass over the probes. */
#define WELCOME_DELAY	msecs_to_jiffies(10)
/* A pass holds up every fork on the machine, so it is followed by a rest of many times its length. */
#define REST_FACTOR	8
#define MAX_REST	(4UL * HZ)

struct coz_domain_rule {
	struct list_head link;
	struct coz_session *session;
	struct cgroup *cgroup;		/* referenced */
	struct delayed_work welcome;
	unsigned long rested_at;	/* jiffies */
	struct coz_filters filters;
	struct cpumask to_rearm;	/* where newcomers were running */
};

static LIST_HEAD(rules);
static DEFINE_MUTEX(rules_lock);	/* for writers; readers are in RCU */

/* Unbound, so that it keeps off isolated CPUs, and never waits behind a real-time thread. */
static void schedule_welcome(struct coz_domain_rule *rule, unsigned long delay)
{
	queue_delayed_work(system_dfl_wq, &rule->welcome, delay);
}

/* @new_name, if there is one, is what the process is just being renamed to. */
static bool passes(const struct coz_domain_rule *rule, struct task_struct *thread,
		   const char *new_name)
{
	char name[TASK_COMM_LEN] = {};

	new_name = new_name ?: thread->group_leader->comm;
	memcpy(name, new_name, strnlen(new_name, sizeof(name) - 1));
	return coz_filters_pass(&rule->filters, task_tgid(thread), name);
}

static bool admits(const struct coz_domain_rule *rule, struct task_struct *thread,
		   const char *new_name)
{
	return coz_session_may_take(rule->session, thread) &&
	       task_tgid_nr_ns(thread, rule->session->pid_ns) &&
	       coz_cgroup_holds(rule->cgroup, thread) && passes(rule, thread, new_name);
}

static void expel_if_foreign(struct coz_domain_rule *rule, struct task_struct *thread,
			     const char *new_name)
{
	struct coz_member *member = coz_member_find(thread);

	if (!member || member->session != rule->session || admits(rule, thread, new_name))
		return;
	coz_member_remove(member);
	/* The same pass takes the probes out of it. */
	schedule_welcome(rule, WELCOME_DELAY);
}

/* Returns what coz_member_add() does, or 0 if @thread doesn't belong. */
static int admit(struct coz_domain_rule *rule, struct task_struct *thread,
		 const char *new_name, const struct coz_member *parent)
{
	int result;

	if (!admits(rule, thread, new_name))
		return 0;
	result = coz_member_add(rule->session, thread, parent);
	/* It may have been moved meanwhile, by someone who found no member to expel. */
	if (result > 0)
		expel_if_foreign(rule, thread, new_name);
	return result;
}

/* What a newcomer needs, and a hook can't give: both of these sleep. */
static void welcome_newcomers(struct work_struct *work)
{
	struct coz_domain_rule *rule = container_of(work, struct coz_domain_rule, welcome.work);
	unsigned long began = jiffies;
	unsigned int cpu;

	for_each_cpu(cpu, &rule->to_rearm) {
		if (cpumask_test_and_clear_cpu(cpu, &rule->to_rearm))
			coz_sampler_rearm_cpu(cpu);
	}
	if (time_before(began, rule->rested_at)) {
		/* In short steps, since pending work hides later newcomers, whose CPUs may doze. */
		schedule_welcome(rule, 5 * WELCOME_DELAY);
		return;
	}
	mutex_lock(&rule->session->lock);
	coz_probes_reapply(rule->session);
	mutex_unlock(&rule->session->lock);
	rule->rested_at = jiffies + min(REST_FACTOR * (jiffies - began), MAX_REST);
}

static void offer(struct task_struct *thread, const char *new_name, const struct coz_member *parent)
{
	struct coz_domain_rule *rule;

	list_for_each_entry_rcu(rule, &rules, link) {
		bool inherits = parent && parent->session == rule->session;
		int result = admit(rule, thread, new_name, inherits ? parent : NULL);

		if (result < 0)
			atomic64_inc(&rule->session->missed_members);
		if (result <= 0 || inherits)
			continue;
		/* A thread that is on no run queue will rearm the CPU that it comes to. */
		if (thread == current)
			coz_sampler_rearm_here();
		else if (READ_ONCE(thread->on_rq))
			cpumask_set_cpu(task_cpu(thread), &rule->to_rearm);
		/* Exec renames a process before it maps the program, so that gets its probes. */
		if (!(new_name && thread == current && current->in_execve))
			schedule_welcome(rule, WELCOME_DELAY);
	}
}

void coz_domains_meet_child(struct task_struct *child, const struct coz_member *parent)
{
	offer(child, NULL, parent);
}

static void review(struct task_struct *thread, const char *new_name)
{
	struct coz_domain_rule *rule;

	/* It must leave one domain before it can join another. */
	list_for_each_entry_rcu(rule, &rules, link)
		expel_if_foreign(rule, thread, new_name);
	offer(thread, new_name, NULL);
}

static void review_process(struct task_struct *process, const char *new_name)
{
	struct task_struct *thread;

	for_each_thread(process, thread)
		review(thread, new_name);
}

static bool name_matters(struct task_struct *process, const char *new_name)
{
	const struct coz_domain_rule *rule;

	list_for_each_entry_rcu(rule, &rules, link) {
		if (passes(rule, process, NULL) != passes(rule, process, new_name))
			return true;
	}
	return false;
}

/* Before the name changes, and on most kernels under the task's lock. */
void coz_on_rename(void *unused, struct task_struct *task, const char *name)
{
	rcu_read_lock();
	/* A second thread that execs has just become the first, under a name that nobody judged. */
	if (thread_group_leader(task) && pid_alive(task) &&
	    (task->in_execve || name_matters(task, name)))
		review_process(task, name);
	rcu_read_unlock();
}

/* After the move, with interrupts off. */
void coz_on_move(void *unused, struct cgroup *to, const char *path, struct task_struct *task,
		 bool whole_process)
{
	/* Orders the move before the search; pairs with the barrier in coz_member_add(). */
	smp_mb();
	rcu_read_lock();
	if (!list_empty(&rules) && pid_alive(task)) {
		if (whole_process)
			review_process(task, NULL);
		else
			review(task, NULL);
	}
	rcu_read_unlock();
}

/* Two that both have filters may well be disjoint, which only their members can show. */
static int publish(struct coz_domain_rule *rule, u32 *rival)
{
	const struct coz_domain_rule *other;

	mutex_lock(&rules_lock);
	list_for_each_entry(other, &rules, link) {
		if (coz_cgroups_nest(rule->cgroup, other->cgroup) &&
		    !(rule->filters.count && other->filters.count))
			*rival = other->session->id;
	}
	if (!*rival) {
		WRITE_ONCE(rule->session->domain, rule);
		list_add_tail_rcu(&rule->link, &rules);
	}
	mutex_unlock(&rules_lock);
	return *rival ? -EBUSY : 0;
}

static int admit_present(struct coz_domain_rule *rule, u32 *rival)
{
	struct task_struct *process, *thread;

	for_each_process_thread(process, thread) {
		int result = admit(rule, thread, NULL, NULL);

		if (result == -EBUSY)
			*rival = coz_member_session_id(thread);
		if (result < 0)
			return result;
	}
	return 0;
}

static void free_rule(struct coz_domain_rule *rule)
{
	coz_cgroup_put(rule->cgroup);
	coz_filters_put(&rule->filters);
	kfree(rule);
}

static int fill_rule(struct coz_domain_rule *rule, const struct coz_domain *request)
{
	if (request->cgroup != COZ_WHOLE_MACHINE) {
		struct cgroup *cgroup = coz_cgroup_get(request->cgroup);

		if (IS_ERR(cgroup))
			return PTR_ERR(cgroup);
		rule->cgroup = cgroup;
	}
	return coz_filters_get(&rule->filters, request, rule->session->pid_ns);
}

int coz_domain_set(struct coz_session *session, struct coz_domain *request)
{
	struct coz_domain_rule *rule;
	int err;

	lockdep_assert_held(&session->lock);
	request->rival = 0;
	if (request->flags)
		return -EINVAL;
	if (session->domain || READ_ONCE(session->nr_joined))
		return -EEXIST;
	rule = kzalloc(sizeof(*rule), GFP_KERNEL);
	if (!rule)
		return -ENOMEM;
	rule->session = session;
	rule->rested_at = jiffies;
	INIT_DELAYED_WORK(&rule->welcome, welcome_newcomers);
	err = fill_rule(rule, request) ?: publish(rule, &request->rival);
	if (err) {
		free_rule(rule);
		return err;
	}

	/* Whatever the hooks did without seeing the rule is over, so one pass finds the rest. */
	synchronize_rcu();
	/* From 6.14 a task may be preempted between the hook and the change of its name. */
	if (rule->filters.count)
		synchronize_rcu_tasks();
	rcu_read_lock();
	err = admit_present(rule, &request->rival);
	rcu_read_unlock();
	return err;
}

void coz_domain_remove(struct coz_session *session)
{
	struct coz_domain_rule *rule = session->domain;

	if (!rule)
		return;
	mutex_lock(&rules_lock);
	list_del_rcu(&rule->link);
	mutex_unlock(&rules_lock);
	/* After this no hook can schedule the work again. */
	synchronize_rcu();
	cancel_delayed_work_sync(&rule->welcome);
	free_rule(rule);
}
