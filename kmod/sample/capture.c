// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "clock/waker.h"
#include "members/member.h"
#include "sample/capture.h"
#include "sample/kernel_stack.h"
#include "sample/stack.h"
#include "session/session.h"

/* Too large for an interrupt's stack, and for a module's static per-CPU data. */
struct sample_room {
	u64 sample[COZ_MAX_SAMPLE_WORDS];
	struct coz_stack_scratch scratch;
};

static struct sample_room __percpu *rooms;

int coz_captures_init(void)
{
	rooms = alloc_percpu(struct sample_room);
	return rooms ? 0 : -ENOMEM;
}

void coz_captures_exit(void)
{
	free_percpu(rooms);
}

struct coz_sample *coz_capture_bare(const struct coz_member *member, u64 time)
{
	struct coz_sample *sample = (struct coz_sample *)this_cpu_ptr(rooms)->sample;
	struct task_struct *task = member->task;
	/* Once a thread has been reaped, its leader may have been freed. */
	const struct task_struct *leader = pid_alive(task) ? task->group_leader : task;

	lockdep_assert_irqs_disabled();
	*sample = (struct coz_sample){
		.time = time,
		.pid = task_tgid_nr_ns(task, member->session->pid_ns),
		.tid = task_pid_nr_ns(task, member->session->pid_ns),
		.syscall = COZ_NO_SYSCALL,
		.quota = member->quota.number,
	};
	/* A rename at this moment gives a mix of the two names. */
	memcpy(sample->name, leader->comm, sizeof(sample->name) - 1);
	return sample;
}

/* What a probe costs is our doing, and no line of the program should be blamed for it. */
static bool is_in_probe(const struct coz_member *member, const struct coz_sample *sample,
			struct pt_regs *regs)
{
	unsigned long address = instruction_pointer(regs);

	/* An exiting thread may have freed its utask already. */
	if (current->flags & PF_EXITING)
		return false;
	if (current->utask && current->utask->active_uprobe)
		return true;
	if (!member->probed_at || !(sample->flags & COZ_SAMPLE_KERNEL) || coz_in_syscall(regs))
		return false;
	return address - member->probed_at <= COZ_MAX_INSTRUCTION_BYTES ||
	       coz_at_breakpoint(address);
}

static void capture_kernel_frames(struct coz_sample *sample, struct pt_regs *regs)
{
	sample->nr_kernel_frames = coz_kernel_stack_walk(regs, sample->flags & COZ_SAMPLE_SOFTIRQ,
							 sample->frames);
	sample->nr_frames = sample->nr_kernel_frames;
}

static void capture_user_frames(struct coz_sample *sample, struct coz_member *member, bool may_lock)
{
	struct coz_stack_scratch *scratch = &this_cpu_ptr(rooms)->scratch;
	struct coz_session *session = member->session;
	bool is_deep = false;

	coz_mappings_refresh(&member->mappings, sample->time, may_lock);
	sample->nr_frames += coz_stack_walk(scratch, &this_cpu_ptr(session->cpus)->known_calls,
					    &member->mappings, &session->objects,
					    task_pt_regs(current),
					    sample->frames + sample->nr_frames, &is_deep);
	if (is_deep)
		sample->flags |= COZ_SAMPLE_DEEP;
	if (member->mappings.were_locked)
		sample->flags |= COZ_SAMPLE_CUT;
}

/* During exec the registers and the mappings belong to different programs. */
static bool has_program(void)
{
	return current->mm && !current->in_execve;
}

struct coz_sample *coz_capture_waiter(struct coz_member *member, u64 time, bool may_lock)
{
	struct coz_sample *sample = coz_capture_bare(member, time);

	sample->link.type = COZ_TYPE_STACK;
	sample->syscall = coz_syscall_of(current);
	if (has_program())
		capture_user_frames(sample, member, may_lock);
	else
		sample->frames[sample->nr_frames++] = 0;
	return sample;
}

struct coz_sample *coz_capture(struct coz_member *member, u64 time, struct pt_regs *regs,
			       bool with_kernel_frames)
{
	struct coz_sample *sample = coz_capture_bare(member, time);

	sample->flags = user_mode(regs) ? 0 : COZ_SAMPLE_KERNEL;
	if (coz_in_foreign_softirq(&sample->softirq)) {
		sample->flags |= COZ_SAMPLE_SOFTIRQ;
		if (with_kernel_frames)
			capture_kernel_frames(sample, regs);
		return sample;
	}
	if (has_program() && is_in_probe(member, sample, task_pt_regs(current))) {
		sample->flags |= COZ_SAMPLE_PROBE;
	} else if (sample->flags & COZ_SAMPLE_KERNEL) {
		if (with_kernel_frames)
			capture_kernel_frames(sample, regs);
		sample->syscall = coz_syscall_of(current);
	}
	if (has_program() && !(sample->flags & COZ_SAMPLE_PROBE))
		capture_user_frames(sample, member, true);
	else
		sample->frames[sample->nr_frames++] = 0;
	return sample;
}
