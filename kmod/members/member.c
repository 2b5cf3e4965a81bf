// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <linux/wait_bit.h>

#include "clock/experiment.h"
#include "compat.h"
#include "members/member.h"
#include "session/session.h"
#include "uapi/events.h"
#include "unexported.h"

static_assert(sizeof(struct coz_member) <= 1536);

struct hlist_head *coz_member_table __read_mostly;
static struct kmem_cache *member_cache;

/* For changes to the table and to sessions' lists. It is a leaf: nothing is taken under it. */
static DEFINE_RAW_SPINLOCK(members_lock);

/* A pause can outlive its session, and the module must outlive the pause. */
static atomic_t nr_allocated;

int coz_members_init(void)
{
	coz_member_table = vzalloc(sizeof(*coz_member_table) << COZ_MEMBER_HASH_BITS);
	if (!coz_member_table)
		return -ENOMEM;
	member_cache = KMEM_CACHE(coz_member, 0);
	if (!member_cache) {
		vfree(coz_member_table);
		return -ENOMEM;
	}
	return 0;
}

void coz_members_exit(void)
{
	wait_var_event(&nr_allocated, !atomic_read(&nr_allocated));
	/* Whoever freed the last member may still be on the way out of our code. */
	rcu_barrier();
	synchronize_rcu_tasks();
	kmem_cache_destroy(member_cache);
	vfree(coz_member_table);
}

void coz_member_put(struct coz_member *member)
{
	if (!refcount_dec_and_test(&member->refs))
		return;
	put_task_struct(member->task);
	coz_session_put(member->session);
	kmem_cache_free(member_cache, member);
	if (atomic_dec_and_test(&nr_allocated))
		wake_up_var(&nr_allocated);
}

/* A child owes what its parent does; a thread that we have only just met owes nothing. */
static void start_clock(struct coz_member *member, const struct coz_member *parent)
{
	u64 now;
	struct coz_live_experiment *experiment = coz_experiment_running(member->session, &now);

	if (!experiment)
		return;
	coz_clock_start(&member->clock, &experiment->epoch, now,
			atomic64_read(&experiment->epoch.total));
	if (parent && parent->clock.epoch == experiment->epoch.id) {
		member->clock.paid = READ_ONCE(parent->clock.paid);
		member->clock.paid_before_pause = member->clock.paid;
		member->clock.overhead_ns = READ_ONCE(parent->clock.overhead_ns);
	}
}

static int check_newcomer(const struct coz_session *session, const struct task_struct *task)
{
	const struct coz_member *member = coz_member_find(task);

	if (member)
		return member->session == session ? 0 : -EBUSY;
	if (READ_ONCE(session->closing))
		return 0;
	return READ_ONCE(session->nr_members) < COZ_MAX_MEMBERS ? 1 : -ENOSPC;
}

static void link_member(struct coz_member *member)
{
	struct coz_session *session = member->session;

	lockdep_assert_held(&members_lock);
	get_task_struct(member->task);
	kref_get(&session->refs);
	atomic_inc(&nr_allocated);
	atomic_inc(&session->live_members);
	WRITE_ONCE(session->nr_joined, session->nr_joined + 1);
	WRITE_ONCE(session->nr_members, session->nr_members + 1);
	list_add_tail_rcu(&member->session_link, &session->members);
	hlist_add_head_rcu(&member->hash_link, coz_member_bucket(member->task));
}

static void unlink_member(struct coz_member *member)
{
	lockdep_assert_held(&members_lock);
	hlist_del_init_rcu(&member->hash_link);
	list_del_rcu(&member->session_link);
	WRITE_ONCE(member->session->nr_members, member->session->nr_members - 1);
}

int coz_member_add(struct coz_session *session, struct task_struct *task,
		   const struct coz_member *parent)
{
	int verdict = check_newcomer(session, task);
	struct coz_member *member;
	unsigned long flags;

	if (verdict <= 0)
		return verdict;
	/* A missed thread is better than a raid on the machine's reserves. */
	member = kmem_cache_zalloc(member_cache, GFP_NOWAIT | __GFP_NOWARN);
	if (!member)
		return -ENOMEM;
	member->task = task;
	member->session = session;
	refcount_set(&member->refs, 1);
	member->code_pages = parent ? READ_ONCE(parent->code_pages) : 0;
	start_clock(member, parent);
	member->requests.joined = ktime_get_mono_fast_ns();
	coz_path_start(&member->path, parent ? &parent->path : NULL, member->requests.joined);

	raw_spin_lock_irqsave(&members_lock, flags);
	verdict = check_newcomer(session, task);
	if (verdict > 0)
		link_member(member);
	raw_spin_unlock_irqrestore(&members_lock, flags);
	if (verdict <= 0) {
		kmem_cache_free(member_cache, member);
		return verdict;
	}

	/* Pairs with the barrier in the exit hook: it finds the member, or we see it exiting. */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING)
		coz_member_mark_exited(member);
	else if (!parent && thread_group_leader(task))
		coz_events_announce(session, COZ_CMD_MAP, task);
	return 1;
}

bool coz_member_mark_exited(struct coz_member *member)
{
	return !atomic_xchg(&member->exited, 1) &&
	       atomic_dec_and_test(&member->session->live_members);
}

/* Takes back task work that has not begun. Any that has will end by itself. */
static void cancel_task_work(struct coz_member *member)
{
	if (coz_task_work_cancel(member->task, &member->pause))
		coz_member_put(member);
	if (coz_task_work_cancel(member->task, &member->stack_work))
		coz_member_put(member);
}

static void put_after_readers(struct rcu_head *rcu)
{
	struct coz_member *member = container_of(rcu, struct coz_member, rcu);

	/* No hook can queue work any more, and work on an idle thread might never run. */
	cancel_task_work(member);
	coz_member_put(member);
}

void coz_member_remove(struct coz_member *member)
{
	unsigned long flags;
	bool linked;

	raw_spin_lock_irqsave(&members_lock, flags);
	linked = !hlist_unhashed(&member->hash_link);
	if (linked)
		unlink_member(member);
	raw_spin_unlock_irqrestore(&members_lock, flags);
	if (!linked)
		return;
	coz_member_mark_exited(member);
	call_rcu(&member->rcu, put_after_readers);
}

u32 coz_member_session_id(const struct task_struct *task)
{
	const struct coz_member *member = coz_member_find(task);

	return member ? member->session->id : 0;
}

static struct coz_member *unlink_any_member(struct coz_session *session)
{
	struct coz_member *member;

	raw_spin_lock_irq(&members_lock);
	WRITE_ONCE(session->closing, true);
	member = list_first_entry_or_null(&session->members, struct coz_member, session_link);
	if (member)
		unlink_member(member);
	raw_spin_unlock_irq(&members_lock);
	return member;
}

void coz_members_dismiss(struct coz_session *session)
{
	struct coz_member *dismissed = NULL;
	struct coz_member *member;

	while ((member = unlink_any_member(session))) {
		member->next_dismissed = dismissed;
		dismissed = member;
		cond_resched();
	}

	/* From here no hook can queue work, so what we cancel stays cancelled. */
	synchronize_rcu();

	while ((member = dismissed)) {
		dismissed = member->next_dismissed;
		cancel_task_work(member);
		coz_member_put(member);
		cond_resched();
	}
}

static bool any_member_uses(struct coz_session *session, const struct mm_struct *mm)
{
	struct coz_member *member;

	list_for_each_entry_rcu(member, &session->members, session_link) {
		if (READ_ONCE(member->task->mm) == mm)
			return true;
	}
	return false;
}

static bool has_member_thread(const struct coz_session *session, const struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread) {
		if (coz_member_session_id(thread) == session->id)
			return true;
	}
	return false;
}

/* A child has its memory before it joins, or doesn't. */
static bool guess_for_newborn(struct coz_session *session)
{
	WRITE_ONCE(session->met_newborn, true);
	return true;
}

bool coz_members_use_mm(struct coz_session *session, const struct mm_struct *mm)
{
	const struct task_struct *owner;
	bool used;

	rcu_read_lock();
	/* This is asked of every process that maps a probed file, so it should not search. */
	owner = coz_mm_owner(mm);
	if (mm == current->mm && coz_member_session_id(current) == session->id)
		used = true;
	else if (!owner)
		used = any_member_uses(session, mm);
	else if (READ_ONCE(owner->__state) == TASK_NEW)
		used = guess_for_newborn(session);
	else
		used = pid_alive(owner) && has_member_thread(session, owner);
	rcu_read_unlock();
	return used;
}

/* 0 unless @task is the first thread of a live process that the opener can see. */
static pid_t process_led_by(const struct coz_session *session, struct task_struct *task)
{
	if (!thread_group_leader(task) || !pid_alive(task) || !atomic_read(&task->signal->live))
		return 0;
	return task_tgid_nr_ns(task, session->pid_ns);
}

int coz_members_list_processes(struct coz_session *session, struct coz_processes *request)
{
	struct coz_member *member;
	s32 *pids;
	int err = 0;

	if (request->room > COZ_MAX_MEMBERS)
		return -EINVAL;
	pids = kvmalloc_array(request->room, sizeof(*pids), GFP_KERNEL);
	if (!pids)
		return -ENOMEM;
	request->count = 0;

	rcu_read_lock();
	list_for_each_entry_rcu(member, &session->members, session_link) {
		pid_t pid = process_led_by(session, member->task);

		if (pid && request->count < request->room)
			pids[request->count] = pid;
		request->count += !!pid;
	}
	rcu_read_unlock();

	if (copy_to_user(u64_to_user_ptr(request->pids), pids,
			 min(request->count, request->room) * sizeof(*pids)))
		err = -EFAULT;
	kvfree(pids);
	return err;
}
