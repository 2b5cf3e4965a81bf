// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "members/member.h"
#include "points/copies.h"
#include "points/original.h"
#include "run_on_worker.h"
#include "session/session.h"
#include "uapi/events.h"
#include "unexported.h"

/* A member may fork while the sweep is on its way to it. */
#define MAX_PASSES 4

struct coz_watch {
	struct list_head link;
	struct list_head ended_link;
	struct rcu_head rcu;
	refcount_t refs;	/* the list's, and one for each thread that is mending a copy */
	u32 session_id;
	bool was_copied;
	struct coz_original original;
};

static LIST_HEAD(watches);
static DEFINE_SPINLOCK(watches_lock);

struct coz_watch *coz_copies_watch(struct coz_session *session, struct file *file,
				   const struct inode *inode, loff_t offset)
{
	struct coz_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	int err = watch ? coz_original_read(&watch->original, file, inode, offset) : -ENOMEM;

	if (err) {
		kfree(watch);
		return ERR_PTR(err);
	}
	refcount_set(&watch->refs, 1);
	watch->session_id = session->id;
	spin_lock(&watches_lock);
	list_add_rcu(&watch->link, &watches);
	spin_unlock(&watches_lock);
	return watch;
}

static void put_watch(struct coz_watch *watch)
{
	if (refcount_dec_and_test(&watch->refs))
		kfree_rcu(watch, rcu);
}

static void drop_trap_signal(void)
{
	struct sighand_struct *handlers = unrcu_pointer(current->sighand);
	kernel_siginfo_t info;
	sigset_t others;

	siginitsetinv(&others, sigmask(SIGTRAP));
	spin_lock_irq(&handlers->siglock);
	coz_dequeue_signal(&others, &info);
	spin_unlock_irq(&handlers->siglock);
}

/* With no @block, any that has the offset of @address in its page. Returns a reference, or NULL. */
static struct coz_watch *get_watch(u32 session_id, unsigned long address, const u8 *block)
{
	struct coz_watch *watch, *found = NULL;

	rcu_read_lock();
	list_for_each_entry_rcu(watch, &watches, link) {
		if (watch->session_id == session_id &&
		    offset_in_page(watch->original.offset) == offset_in_page(address) &&
		    (!block || coz_original_matches(&watch->original, block)) &&
		    refcount_inc_not_zero(&watch->refs)) {
			found = watch;
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

static bool mend_by(struct coz_watch *watch, unsigned long address)
{
	enum coz_copy copy;

	if (!current->mm || mmap_read_lock_killable(current->mm))
		return false;
	copy = coz_original_mend_at(&watch->original, current->mm, address);
	mmap_read_unlock(current->mm);
	return copy != COZ_COPY_NONE;
}

/* Where the code could not be read at the trap, the watch was a guess. */
static bool mend_by_another(u32 session_id, unsigned long address)
{
	u8 block[COZ_ORIGINAL_BYTES];
	struct coz_watch *watch;
	bool mended;

	if (access_process_vm(current, round_down(address, sizeof(block)), block, sizeof(block),
			      FOLL_FORCE) != sizeof(block))
		return false;
	watch = get_watch(session_id, address, block);
	if (!watch)
		return false;
	mended = mend_by(watch, address);
	put_watch(watch);
	return mended;
}

/* Task work runs before any signal is taken, or shown to a debugger. */
static void mend_reached(struct callback_head *work)
{
	struct coz_member *member = container_of(work, struct coz_member, mend_work);
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long address = instruction_pointer(regs) - UPROBE_SWBP_INSN_SIZE;
	struct coz_watch *watch = member->mending;
	bool mended = mend_by(watch, address) || mend_by_another(watch->session_id, address);

	if (mended) {
		drop_trap_signal();
		instruction_pointer_set(regs, address);
	}
	put_watch(watch);
	member->mending = NULL;
	/* The agent will find the moved text, and tell the user. */
	rcu_read_lock();
	if (mended && !coz_member_has_left(member))
		coz_events_announce(member->session, COZ_CMD_MAP, current);
	rcu_read_unlock();
	coz_member_put(member);
}

/* The code can't be read here if it is only executable, or if its page is being moved. */
static struct coz_watch *get_watch_at(u32 session_id, unsigned long address)
{
	u8 block[COZ_ORIGINAL_BYTES];
	bool is_read = coz_peek_user(block, round_down(address, sizeof(block)), sizeof(block));

	return get_watch(session_id, address, is_read ? block : NULL);
}

/* The work is never cancelled, or the thread would die. It is on its way out of the kernel. */
static void queue_mending(struct coz_member *member, struct coz_watch *watch)
{
	WRITE_ONCE(watch->was_copied, true);
	init_task_work(&member->mend_work, mend_reached);
	if (!coz_task_work_add(current, &member->mend_work)) {
		put_watch(watch);
		return;
	}
	member->mending = watch;
	refcount_inc(&member->refs);
}

/* A breakpoint that is no uprobe's ends here, so a probe's own hits cost nothing more. */
void coz_on_signal(void *unused, int signal, struct kernel_siginfo *info, struct task_struct *task,
		   int group, int result)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct coz_watch *watch = NULL;
	struct coz_member *member;

	if (signal != SIGTRAP || task != current || !in_task() || info <= SEND_SIG_PRIV ||
	    info->si_code != SI_KERNEL || coz_in_syscall(regs))
		return;
	rcu_read_lock();
	member = coz_member_find(task);
	if (member && !member->mending)
		watch = get_watch_at(member->session->id,
				     instruction_pointer(regs) - UPROBE_SWBP_INSN_SIZE);
	if (watch)
		queue_mending(member, watch);
	rcu_read_unlock();
}

void coz_copies_end(struct coz_watch *watch, struct list_head *ended)
{
	list_add(&watch->ended_link, ended);
}

/* NULL unless @pid is that of a process with a thread in the session. */
static struct mm_struct *get_member_mm(struct pid *pid, u32 session_id)
{
	struct task_struct *process = pid_task(pid, PIDTYPE_TGID), *thread;
	struct mm_struct *mm = NULL;

	if (!process)
		return NULL;
	for_each_thread(process, thread) {
		mm = coz_member_session_id(thread) == session_id ? get_task_mm(thread) : NULL;
		if (mm)
			break;
	}
	return mm;
}

static bool has_code_outside_files(struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	for_each_vma(iterator, vma) {
		/* Not the vDSO, or the kernel's other pages. */
		if ((vma->vm_flags & VM_EXEC) && coz_may_hold_copy(vma) &&
		    (vma->vm_file || vma_is_anonymous(vma)))
			return true;
	}
	return false;
}

static bool sweep_mm(struct mm_struct *mm, struct list_head *ended)
{
	bool may_have_copies, mended = false;
	struct coz_watch *watch;

	mmap_read_lock(mm);
	may_have_copies = has_code_outside_files(mm);
	mmap_read_unlock(mm);
	if (!may_have_copies)
		return false;
	/* The process's own changes to its mappings wait for one watch at most. */
	list_for_each_entry(watch, ended, ended_link) {
		mmap_read_lock(mm);
		mended |= coz_original_mend(&watch->original, mm);
		mmap_read_unlock(mm);
		cond_resched();
	}
	return mended;
}

/* By number, since we sleep between one process and the next. */
static bool sweep_members(struct list_head *ended)
{
	u32 session_id = list_first_entry(ended, struct coz_watch, ended_link)->session_id;
	bool mended = false;

	for (pid_t last = 0;; cond_resched()) {
		struct mm_struct *mm;
		struct pid *pid;

		rcu_read_lock();
		pid = find_ge_pid(last + 1, &init_pid_ns);
		mm = get_member_mm(pid, session_id);
		last = pid_nr(pid);
		rcu_read_unlock();
		if (!last)
			return mended;
		if (mm) {
			mended |= sweep_mm(mm, ended);
			mmput_async(mm);
		}
	}
}

static void free_watch(struct coz_watch *watch)
{
	list_del(&watch->ended_link);
	spin_lock(&watches_lock);
	list_del_rcu(&watch->link);
	spin_unlock(&watches_lock);
	put_watch(watch);
}

void coz_copies_sweep(struct coz_session *session, struct list_head *ended)
{
	struct coz_watch *watch, *next;
	bool has_mended;
	u32 count = 0;

	if (list_empty(ended))
		return;
	has_mended = sweep_members(ended);
	list_for_each_entry(watch, ended, ended_link) {
		if (has_mended)
			WRITE_ONCE(watch->was_copied, true);
	}
	list_splice(ended, &session->ended_watches);
	list_for_each_entry_safe(watch, next, &session->ended_watches, ended_link) {
		if (++count > COZ_MAX_PROBES)
			free_watch(watch);
	}
}

static int sweep_last(void *ended)
{
	struct list_head *list = ended;
	bool has_mended = sweep_members(list);
	struct coz_watch *watch, *next;

	list_for_each_entry(watch, list, ended_link)
		has_mended |= READ_ONCE(watch->was_copied);
	for (int pass = 1; has_mended && pass < MAX_PASSES; pass++) {
		/* A thread that trapped just before the mending must still find the watch. */
		synchronize_rcu_tasks();
		has_mended = sweep_members(list);
	}
	list_for_each_entry_safe(watch, next, list, ended_link)
		free_watch(watch);
	return 0;
}

void coz_copies_close(struct coz_session *session)
{
	lockdep_assert_held(&session->lock);
	if (!list_empty(&session->ended_watches))
		coz_run_on_worker(sweep_last, &session->ended_watches);
}
