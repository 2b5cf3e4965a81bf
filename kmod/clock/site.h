/* SPDX-License-Identifier: GPL-2.0 */
/* Stands for the place in its program from which the current thread entered the kernel. */
#ifndef COZ_SITE_H
#define COZ_SITE_H

#include <linux/hash.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

/* Every wait goes through the same few instructions in libc, but from its own depth of stack. */
static inline u32 coz_current_site(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return hash_64(instruction_pointer(regs) ^ rol64(user_stack_pointer(regs), 24), 32);
}

#endif
