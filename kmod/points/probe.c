// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel gives up on patching code if the caller is being killed, and then leaves breakpoints
 * behind for good. So every change to a uprobe is made by a worker.
 */
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "clock/pause.h"
#include "compat.h"
#include "members/member.h"
#include "points/copies.h"
#include "points/probe.h"
#include "points/visit.h"
#include "run_on_worker.h"
#include "session/session.h"

struct probe {
	struct coz_uprobe uprobe;
	struct coz_uprobe reapplier;
	struct coz_session *session;
	const struct coz_file *object;
	struct coz_watch *watch;
	struct list_head link;
	struct list_head machine_link;
	struct coz_probe_action action;
};

/* Every session's, since they all share one uprobe for each inode and offset. */
static LIST_HEAD(registered_probes);
static DEFINE_MUTEX(registered_lock);

static bool is_barred(const struct probe *probe)
{
	return coz_rest_bars(&probe->session->rest, probe->action.point);
}

/*
 * A fork, another session or a tracer may have put the breakpoint into a process that isn't ours.
 * To ask for its removal here would take it from members that share the memory. The next pass
 * removes it.
 */
static int on_hit(COZ_UPROBE_HANDLER_ARGS)
{
	struct probe *probe = container_of(consumer, struct probe, uprobe.consumer);
	struct coz_member *member;
	unsigned long flags;

	local_irq_save(flags);
	member = coz_member_find(current);
	if (member && member->session == probe->session) {
		member->probed_at = instruction_pointer(regs);
		this_cpu_ptr(probe->session->cpus)->cost.hits++;
		if (!is_barred(probe))
			coz_point_visit(member, probe->action, regs);
	}
	local_irq_restore(flags);
	coz_pause_at_probe();
	return 0;
}

static bool would_be_patched(struct vm_area_struct *vma, const struct coz_uprobe *uprobe)
{
	return vma->vm_file && file_inode(vma->vm_file) == uprobe->inode &&
	       !(vma->vm_flags & (VM_MAYSHARE | VM_WRITE)) &&
	       (uprobe->offset >> PAGE_SHIFT) - vma->vm_pgoff < vma_pages(vma);
}

enum use { UNUSED, AS_CODE, AS_CODE_AND_DATA };

/* The segments of one load share a struct file, and lld lets them share a page of it too. */
static enum use use_in(const struct coz_uprobe *uprobe, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	const struct file *code = NULL, *data = NULL;
	bool data_is_apart = false;
	struct vm_area_struct *vma;

	mmap_assert_locked(mm);
	for_each_vma(iterator, vma) {
		/* What a failed fork leaves behind. */
		if (xa_is_zero(vma))
			return UNUSED;
		if (!would_be_patched(vma, uprobe))
			continue;
		if (vma->vm_flags & VM_EXEC) {
			code = vma->vm_file;
		} else {
			data_is_apart |= data && data != vma->vm_file;
			data = vma->vm_file;
		}
	}
	if (!code)
		return UNUSED;
	return data_is_apart || (data && data != code) ? AS_CODE_AND_DATA : AS_CODE;
}

/* In a file that has been written over, our offset may be the middle of an instruction. */
static bool may_belong_in(const struct probe *probe, const struct mm_struct *mm)
{
	return coz_file_is_current(probe->object) && coz_members_use_mm(probe->session, mm);
}

/*
 * The kernel would patch a mapping of the file as data too, and whoever copies or hashes it would
 * keep the breakpoint. We aren't told which mapping is in question, but when a process asks for
 * itself it is making one, which may be that.
 */
static bool wants_breakpoint(COZ_UPROBE_FILTER_ARGS)
{
	struct probe *probe = container_of(consumer, struct probe, uprobe.consumer);

	if (!may_belong_in(probe, mm))
		return false;
	/* A breakpoint that could not be put back after a rest stays in. */
	if (is_barred(probe))
		return mm != current->mm && use_in(&probe->uprobe, mm) == AS_CODE_AND_DATA;
	if (mm != current->mm)
		return use_in(&probe->uprobe, mm) != UNUSED;
	/* From a hit, where another tracer wants the breakpoint gone, there is no mmap lock. */
	return !coz_in_syscall(task_pt_regs(current)) || use_in(&probe->uprobe, mm) == AS_CODE;
}

/* The uprobe code answers with ENOTSUPP, which user space has no name for. */
static int register_uprobe(struct coz_uprobe *uprobe)
{
	int err = coz_uprobe_register(uprobe);

	return err == -ENOTSUPP || err == -ENOEXEC ? -EOPNOTSUPP : err;
}

static int ignore_hit(COZ_UPROBE_HANDLER_ARGS)
{
	return 0;
}

static bool reapplier_wants_breakpoint(COZ_UPROBE_FILTER_ARGS)
{
	struct probe *probe = container_of(consumer, struct probe, reapplier.consumer);

	/* A process that asks for itself has its answer from the first consumer. */
	return mm != current->mm && !is_barred(probe) && may_belong_in(probe, mm) &&
	       use_in(&probe->uprobe, mm) == AS_CODE;
}

/*
 * uprobe_apply() isn't exported. But a second consumer puts the breakpoint wherever it is missing,
 * and the first one keeps it there when the second goes, so no hit is lost meanwhile. As it goes,
 * the breakpoint is also taken out of processes that have left.
 */
static int reapply(struct probe *probe)
{
	int err;

	if (!coz_file_is_current(probe->object))
		return 0;
	probe->reapplier = (struct coz_uprobe){
		.consumer = { .handler = ignore_hit, .filter = reapplier_wants_breakpoint },
		.inode = probe->uprobe.inode,
		.offset = probe->uprobe.offset,
		.semaphore = probe->uprobe.semaphore,
	};
	err = register_uprobe(&probe->reapplier);
	if (!err)
		coz_uprobe_unregister(&probe->reapplier);
	return err;
}

/* A uprobe remembers its instruction, so none may be shared with a file's old contents. */
static bool would_share_stale_uprobe(const struct probe *probe)
{
	const struct probe *other;

	list_for_each_entry(other, &registered_probes, machine_link) {
		if (other->uprobe.inode == probe->uprobe.inode &&
		    other->uprobe.offset == probe->uprobe.offset &&
		    !coz_file_is_current(other->object))
			return true;
	}
	return false;
}

static int register_probe(void *argument)
{
	struct probe *probe = argument;
	LIST_HEAD(ended);
	int err;

	probe->uprobe.consumer = (struct uprobe_consumer){
		.handler = on_hit,
		.filter = wants_breakpoint,
	};
	mutex_lock(&registered_lock);
	err = would_share_stale_uprobe(probe) ? -ESTALE : register_uprobe(&probe->uprobe);
	if (!err)
		list_add(&probe->machine_link, &registered_probes);
	mutex_unlock(&registered_lock);
	if (err) {
		coz_copies_end(probe->watch, &ended);
		coz_copies_sweep(probe->session, &ended);
		return err;
	}
	/* A stranger that was just being born has had the benefit of the doubt: take it back. */
	if (xchg(&probe->session->met_newborn, false)) {
		reapply(probe);
		uprobe_unregister_sync();
	}
	return 0;
}

static int unregister_list(void *argument)
{
	struct list_head *probes = argument;
	struct probe *probe;
	LIST_HEAD(ended);

	mutex_lock(&registered_lock);
	list_for_each_entry(probe, probes, link) {
		coz_uprobe_unregister(&probe->uprobe);
		list_del(&probe->machine_link);
		coz_copies_end(probe->watch, &ended);
	}
	mutex_unlock(&registered_lock);
	uprobe_unregister_sync();
	coz_copies_sweep(list_first_entry(probes, struct probe, link)->session, &ended);
	return 0;
}

static void free_probes(struct coz_session *session, struct list_head *probes)
{
	struct probe *probe, *next;

	lockdep_assert_held(&session->lock);
	if (!list_empty(probes))
		coz_run_on_worker(unregister_list, probes);
	list_for_each_entry_safe(probe, next, probes, link) {
		kfree(probe);
		session->nr_probes--;
	}
}

static void remove_from_older(struct coz_session *session, const struct coz_file *newer)
{
	struct probe *probe, *next;
	LIST_HEAD(removed);

	list_for_each_entry_safe(probe, next, &session->probes, link) {
		if (probe->object != newer && probe->object->refs.inode == newer->refs.inode)
			list_move_tail(&probe->link, &removed);
	}
	free_probes(session, &removed);
}

static bool has_probe(struct coz_session *session, const struct coz_file *object, loff_t offset,
		      struct coz_probe_action action)
{
	struct probe *probe;

	list_for_each_entry(probe, &session->probes, link) {
		if (probe->object == object && probe->uprobe.offset == offset &&
		    coz_same_action(probe->action, action))
			return true;
	}
	return false;
}

static bool is_safe_to_probe(const u8 *code)
{
	switch (coz_instruction_classify(code)) {
	case COZ_INSTRUCTION_PLAIN:
		return true;
	case COZ_INSTRUCTION_CALL:
		return COZ_PROBED_CALL_KEEPS_SHADOW_STACK || !coz_has_shadow_stacks();
	case COZ_INSTRUCTION_LONG_NOP:
		return !COZ_LONG_NOP_IS_UNSAFE;
	default:
		return false;
	}
}

static int check_instruction(struct file *file, loff_t offset)
{
	u8 code[COZ_MAX_INSTRUCTION_BYTES] = { 0 };
	ssize_t size = kernel_read(file, code, sizeof(code), &offset);

	if (size < 0)
		return size;
	return is_safe_to_probe(code) ? 0 : -EOPNOTSUPP;
}

static struct coz_watch *check_and_watch(const struct probe *probe)
{
	const struct coz_uprobe *uprobe = &probe->uprobe;
	struct file *file = coz_objects_reopen(&probe->session->objects, probe->object->id);
	struct coz_watch *watch;
	int err;

	if (IS_ERR(file))
		return ERR_CAST(file);
	err = check_instruction(file, uprobe->offset);
	watch = err ? ERR_PTR(err) :
		      coz_copies_watch(probe->session, file, uprobe->inode, uprobe->offset);
	fput(file);
	return watch;
}

int coz_probe_add(struct coz_session *session, const struct coz_probe *request,
		  struct coz_probe_action action)
{
	loff_t offset = COZ_PLACE_OFFSET(request->place);
	const struct coz_file *object;
	struct probe *probe;
	int err;

	object = coz_objects_claim(&session->objects, COZ_PLACE_OBJECT(request->place));
	if (IS_ERR(object))
		return PTR_ERR(object);
	if (offset >= object->size || request->semaphore >= object->size ||
	    request->semaphore % sizeof(u16))
		return -EINVAL;
	remove_from_older(session, object);
	if (has_probe(session, object, offset, action))
		return -EEXIST;
	if (session->nr_probes == COZ_MAX_PROBES)
		return -ENOSPC;

	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return -ENOMEM;
	probe->uprobe.inode = object->refs.inode;
	probe->uprobe.offset = offset;
	probe->uprobe.semaphore = request->semaphore;
	probe->session = session;
	probe->object = object;
	probe->action = action;
	probe->watch = check_and_watch(probe);
	err = PTR_ERR_OR_ZERO(probe->watch) ?: coz_run_on_worker(register_probe, probe);
	if (err) {
		kfree(probe);
		return err;
	}
	list_add_tail(&probe->link, &session->probes);
	session->nr_probes++;
	return 0;
}

static int reapply_list(struct list_head *probes, bool begins)
{
	struct probe *probe;
	int first_err = 0;

	list_for_each_entry(probe, probes, link) {
		int err = (probe->action.edge == COZ_PROBE_BEGIN) == begins ? reapply(probe) : 0;

		first_err = first_err ?: err;
	}
	return first_err;
}

static int reapply_all(void *probes)
{
	int ends_err, begins_err;

	coz_pause_leave_probes();
	/* Begins go last, so that no request is seen to begin and then ends unseen. */
	ends_err = reapply_list(probes, false);
	begins_err = reapply_list(probes, true);
	coz_pause_return_to_probes();
	uprobe_unregister_sync();
	return ends_err ?: begins_err;
}

int coz_probes_reapply(struct coz_session *session)
{
	lockdep_assert_held(&session->lock);
	return list_empty(&session->probes) ? 0 : coz_run_on_worker(reapply_all, &session->probes);
}

void coz_probes_reset_latencies(struct coz_session *session, u32 points)
{
	struct probe *probe;

	list_for_each_entry(probe, &session->probes, link) {
		if (!probe->action.edge || !(points & BIT(probe->action.point)))
			continue;
		coz_latencies_reset(&session->latencies, probe->action.point);
		points &= ~BIT(probe->action.point);
	}
}

bool coz_probes_use(struct coz_session *session, const struct coz_file *object)
{
	struct probe *probe;

	list_for_each_entry(probe, &session->probes, link) {
		if (probe->object == object)
			return true;
	}
	return false;
}

static void remove_probes(struct coz_session *session, u32 points, const struct coz_file *object)
{
	struct probe *probe, *next;
	LIST_HEAD(removed);

	list_for_each_entry_safe(probe, next, &session->probes, link) {
		if ((points & BIT(probe->action.point)) || probe->object == object)
			list_move_tail(&probe->link, &removed);
	}
	free_probes(session, &removed);
}

void coz_probes_remove_from(struct coz_session *session, const struct coz_file *object)
{
	remove_probes(session, 0, object);
}

void coz_probes_remove(struct coz_session *session, u32 points)
{
	remove_probes(session, points, NULL);
}
