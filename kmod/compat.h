/* SPDX-License-Identifier: GPL-2.0 */
/* All that differs between the kernels that we support. compat.mk sets COZ_HAS_*. */
#ifndef COZ_COMPAT_H
#define COZ_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#ifdef COZ_HAS_HRTIMER_BASES_H
#include <linux/hrtimer_bases.h>
#endif
#include <linux/hugetlb.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sched/signal.h>
#include <linux/task_work.h>
#include <linux/uprobes.h>
#include <linux/version.h>
#include <net/genetlink.h>

#ifndef PF_USER_WORKER
#define PF_USER_WORKER PF_IO_WORKER
#endif

#ifndef COZ_HAS_FILE_USER_PATH
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

static inline s64 coz_modified_ns(const struct inode *inode)
{
#ifndef COZ_HAS_INODE_GET_MTIME
	struct timespec64 time = inode->i_mtime;
#else
	struct timespec64 time = inode_get_mtime(inode);
#endif

	return timespec64_to_ns(&time);
}

#ifndef COZ_HAS_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

/* The page at @address, with a reference, or NULL. Needs @mm's lock, and never drops it. */
static inline struct page *coz_get_page(struct mm_struct *mm, unsigned long address,
					unsigned int flags)
{
	struct page *page;
#ifdef COZ_HAS_GUP_VMAS
	long count = get_user_pages_remote(mm, address & PAGE_MASK, 1, flags, &page, NULL, NULL);
#else
	long count = get_user_pages_remote(mm, address & PAGE_MASK, 1, flags, &page, NULL);
#endif

	return count == 1 ? page : NULL;
}

static inline bool coz_hugetlb_is_sealed(struct inode *inode)
{
#ifdef CONFIG_HUGETLBFS
	return READ_ONCE(HUGETLBFS_I(inode)->seals) & (F_SEAL_WRITE | F_SEAL_FUTURE_WRITE);
#else
	return false;
#endif
}

/* Takes one of the current thread's signals that is not in @blocked. Needs its siglock. */
static inline int coz_dequeue_signal(sigset_t *blocked, kernel_siginfo_t *info)
{
	enum pid_type type;

#ifdef COZ_HAS_DEQUEUE_OF_CURRENT
	return dequeue_signal(blocked, info, &type);
#else
	return dequeue_signal(current, blocked, info, &type);
#endif
}

#ifndef COZ_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* A thread that uses @mm, or NULL if the kernel doesn't know. Needs an RCU read section. */
static inline const struct task_struct *coz_mm_owner(const struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	return NULL;
#endif
}

#if defined(GENL_MCAST_CAP_SYS_ADMIN)
#define COZ_GENL_GROUP_NEEDS_SYS_ADMIN .flags = GENL_MCAST_CAP_SYS_ADMIN
#elif defined(COZ_HAS_GENL_CAP_SYS_ADMIN)
#define COZ_GENL_GROUP_NEEDS_SYS_ADMIN .cap_sys_admin = 1
#else
#define COZ_GENL_GROUP_NEEDS_SYS_ADMIN
#error "This kernel can't keep netlink events from unprivileged users. Install Linux 6.7 or later, or the latest update of 6.1 or 6.6."
#endif

static inline bool coz_dequeue_is_delayed(const struct task_struct *task)
{
#ifdef COZ_HAS_DELAYED_DEQUEUE
	return task->se.sched_delayed;
#else
	return false;
#endif
}

/* Whether a quota keeps the runnable @task off its CPU. Needs its run queue's lock. */
static inline bool coz_task_is_throttled(const struct task_struct *task)
{
#if defined(CONFIG_CFS_BANDWIDTH) && defined(COZ_HAS_TASK_THROTTLE)
	return task->throttled;
#elif defined(CONFIG_CFS_BANDWIDTH)
	/* The thread stays in its cgroup's queue, which is taken out of the one above. */
	for (const struct sched_entity *group = task->se.parent; group; group = group->parent) {
		if (!group->on_rq)
			return task->se.on_rq;
	}
#endif
	return false;
}

/* Some kernels throttle in task work, and let the current thread run until that has its turn. */
static inline bool coz_throttle_is_pending(void)
{
#if defined(CONFIG_CFS_BANDWIDTH) && defined(COZ_HAS_TASK_THROTTLE)
	return READ_ONCE(current->sched_throttle_work.next) != &current->sched_throttle_work;
#else
	return false;
#endif
}

/* Stands for the cgroup that the scheduler has @task in. It is only ever compared. */
static inline const void *coz_task_group(const struct task_struct *task)
{
#ifdef CONFIG_CGROUP_SCHED
	return READ_ONCE(task->sched_task_group);
#else
	return NULL;
#endif
}

static inline bool coz_task_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/* KASAN records who queued the work, and must not allocate for that under a run queue's lock. */
#ifdef COZ_HAS_TWAF_NO_ALLOC
#define COZ_TWA_RESUME (TWA_RESUME | TWAF_NO_ALLOC)
#else
#define COZ_TWA_RESUME TWA_RESUME
#endif

/* With lazy preemption the scheduler only hints, and need_resched() doesn't tell of that. */
static inline bool coz_cpu_is_wanted(void)
{
#ifdef TIF_NEED_RESCHED_LAZY
	if (test_thread_flag(TIF_NEED_RESCHED_LAZY))
		return true;
#endif
	return need_resched();
}

#ifdef COZ_HAS_EXIT_GROUP_DEAD
#define COZ_EXIT_ARGS struct task_struct *task, bool group_dead
#else
#define COZ_EXIT_ARGS struct task_struct *task
#endif

#ifdef COZ_HAS_WIDE_CLONE_FLAGS
#define COZ_FORK_ARGS struct task_struct *child, u64 clone_flags
#else
#define COZ_FORK_ARGS struct task_struct *child, unsigned long clone_flags
#endif

#ifdef COZ_HAS_CONST_TCP_PROBE
#define COZ_RECEIVE_ARGS struct sock *socket, const struct sk_buff *packet
#else
#define COZ_RECEIVE_ARGS struct sock *socket, struct sk_buff *packet
#endif

#ifndef COZ_HAS_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

/*
 * Such a kernel turns a probed long nop into a call. Until 7.2 the call overwrites the target's red
 * zone, and a kernel worker that removes it oopses. Later ones still leave the code changed.
 */
#ifdef COZ_HAS_OPTIMISED_UPROBES
#define COZ_LONG_NOP_IS_UNSAFE true
#else
#define COZ_LONG_NOP_IS_UNSAFE false
#endif

/* Before, the target dies when the call returns. The fix changed no header. */
#define COZ_PROBED_CALL_KEEPS_SHADOW_STACK \
	(LINUX_VERSION_MAJOR > 7 || (LINUX_VERSION_MAJOR == 7 && LINUX_VERSION_PATCHLEVEL >= 2))

/* Then a change to a uprobe waits for its handlers, and every other hit waits for that change. */
#ifdef COZ_HAS_UPROBE_HANDLE
#define COZ_UPROBE_HANDLER_HOLDS_LOCK false
#else
#define COZ_UPROBE_HANDLER_HOLDS_LOCK true
#endif

struct coz_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	loff_t semaphore;
	struct uprobe *handle;
};

#ifndef COZ_HAS_UPROBE_HANDLER_DATA
#define COZ_UPROBE_HANDLER_ARGS struct uprobe_consumer *consumer, struct pt_regs *regs
#else
#define COZ_UPROBE_HANDLER_ARGS struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *data
#endif

#ifdef COZ_HAS_UPROBE_FILTER_CONTEXT
#define COZ_UPROBE_FILTER_ARGS \
	struct uprobe_consumer *consumer, enum uprobe_filter_ctx context, struct mm_struct *mm
#else
#define COZ_UPROBE_FILTER_ARGS struct uprobe_consumer *consumer, struct mm_struct *mm
#endif

#ifndef COZ_HAS_UPROBE_HANDLE
static inline int coz_uprobe_register(struct coz_uprobe *uprobe)
{
	return uprobe_register_refctr(uprobe->inode, uprobe->offset, uprobe->semaphore,
				      &uprobe->consumer);
}

static inline void coz_uprobe_unregister(struct coz_uprobe *uprobe)
{
	uprobe_unregister(uprobe->inode, uprobe->offset, &uprobe->consumer);
}

/* Unregistering has waited for the handlers already. */
static inline void uprobe_unregister_sync(void)
{
}
#else
static inline int coz_uprobe_register(struct coz_uprobe *uprobe)
{
	uprobe->handle = uprobe_register(uprobe->inode, uprobe->offset, uprobe->semaphore,
					 &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
}

static inline void coz_uprobe_unregister(struct coz_uprobe *uprobe)
{
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
}
#endif

#endif
