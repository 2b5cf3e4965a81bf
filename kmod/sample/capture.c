// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "clock/schedule.h"
#include "members/member.h"
#include "sample/capture.h"
#include "sample/kernel_stack.h"
#include "sample/stack.h"
#include "session/session.h"

static void capture_identity(struct coz_sample *sample, struct pid_namespace *pid_ns)
{
	/* Once a thread has been reaped, its leader may have been freed. */
	const struct task_struct *leader = pid_alive(current) ? current->group_leader : current;

	sample->pid = task_tgid_nr_ns(current, pid_ns);
	sample->tid = task_pid_nr_ns(current, pid_ns);
	/* A rename at this moment gives a mix of the two names. */
	memcpy(sample->name, leader->comm, sizeof(sample->name) - 1);
	sample->name[sizeof(sample->name) - 1] = '\0';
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

static void capture_user_frames(struct coz_sample *sample, struct coz_member *member,
				struct coz_stack_scratch *scratch)
{
	struct coz_session *session = member->session;
	bool is_deep = false;

	coz_mappings_refresh(&member->mappings, sample->time);
	sample->nr_frames += coz_stack_walk(scratch, &this_cpu_ptr(session->cpus)->known_calls,
					    &member->mappings, &session->objects,
					    task_pt_regs(current),
					    sample->frames + sample->nr_frames, &is_deep);
	if (is_deep)
		sample->flags |= COZ_SAMPLE_DEEP;
	if (member->mappings.were_locked)
		sample->flags |= COZ_SAMPLE_CUT;
}

void coz_capture(struct coz_sample *sample, struct coz_member *member, struct pt_regs *regs,
		 struct coz_stack_scratch *scratch)
{
	/* During exec the registers and the mappings belong to different programs. */
	bool has_program = current->mm && !current->in_execve;

	capture_identity(sample, member->session->pid_ns);
	sample->flags = user_mode(regs) ? 0 : COZ_SAMPLE_KERNEL;
	sample->nr_frames = 0;
	sample->nr_kernel_frames = 0;
	sample->syscall = COZ_NO_SYSCALL;
	sample->softirq = 0;
	sample->link = (struct coz_link){};

	if (coz_in_foreign_softirq(&sample->softirq)) {
		sample->flags |= COZ_SAMPLE_SOFTIRQ;
		capture_kernel_frames(sample, regs);
		return;
	}
	if (has_program && is_in_probe(member, sample, task_pt_regs(current))) {
		sample->flags |= COZ_SAMPLE_PROBE;
	} else if (sample->flags & COZ_SAMPLE_KERNEL) {
		capture_kernel_frames(sample, regs);
		/* The kernel's workers in a process have a copy of their creator's registers. */
		if (!(current->flags & PF_USER_WORKER))
			sample->syscall = coz_current_syscall();
	}
	if (has_program && !(sample->flags & COZ_SAMPLE_PROBE))
		capture_user_frames(sample, member, scratch);
	else
		sample->frames[sample->nr_frames++] = 0;
}
