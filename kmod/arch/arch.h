/* SPDX-License-Identifier: GPL-2.0 */
/* All that is particular to x86-64, but for what instruction.h says of its code. */
#ifndef COZ_ARCH_H
#define COZ_ARCH_H

#include <linux/compat.h>
#include <linux/mm_types.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#include <asm/unwind.h>

#include <coz_abi.h>

#include "arch/instruction.h"
#include "compat.h"

#define COZ_DWARF_FP			6
#define COZ_DWARF_SP			7
#define COZ_DWARF_REGISTERS		16

static inline unsigned long coz_dwarf_register(const struct pt_regs *regs, unsigned int number)
{
	const unsigned long values[COZ_DWARF_REGISTERS] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13,
		regs->r14, regs->r15,
	};

	return values[number % COZ_DWARF_REGISTERS];
}

/*
 * Stores where an interrupt with @regs stopped the kernel, and then the calls that led there.
 * A softirq has a stack of its own unless it interrupted user code, so @one_stack ends with it.
 */
static inline unsigned int coz_kernel_backtrace(struct pt_regs *regs, bool one_stack,
						u64 *addresses, unsigned int room)
{
	bool on_task_stack = object_is_on_stack((void *)regs->sp);
	struct unwind_state state;
	unsigned int count = 0;

	addresses[count++] = instruction_pointer(regs);
	for (unwind_start(&state, current, regs, NULL); count < room && !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address ||
		    (one_stack && !on_task_stack && state.stack_info.type == STACK_TYPE_TASK))
			break;
		/* Beyond another interrupt's registers is an instruction, and not a return. */
		addresses[count++] = address - !unwind_get_entry_regs(&state, NULL);
	}
	return count;
}

static inline bool coz_is_vdso(const struct vm_area_struct *vma)
{
	return vma->vm_start == (unsigned long)vma->vm_mm->context.vdso &&
	       user_64bit_mode(task_pt_regs(current));
}

/* Never 0, and never that of another address space. */
static inline u64 coz_memory_id(const struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

static inline bool coz_in_syscall(const struct pt_regs *user_regs)
{
	return (long)user_regs->orig_ax >= 0;
}

/* The 64-bit system call that @task, which is in the kernel, is in. */
static inline int coz_syscall_of(struct task_struct *task)
{
	unsigned long number = task_pt_regs(task)->orig_ax;

	/* The kernel's workers in a process have a copy of their creator's registers. */
	if (number > COZ_MAX_SYSCALL || (task_thread_info(task)->status & TS_COMPAT) ||
	    (task->flags & PF_USER_WORKER))
		return COZ_NO_SYSCALL;
	return number;
}

static inline unsigned long coz_first_argument_of(struct task_struct *task)
{
	return task_pt_regs(task)->di;
}

/* Never faults, so it may be used in an interrupt; false if the memory isn't there right now. */
static inline bool coz_peek_user(void *to, unsigned long address, size_t size)
{
	return !copy_from_user_nmi(to, (const void __user *)address, size);
}

/* Whether a process may have a shadow stack, now or later. */
static inline bool coz_has_shadow_stacks(void)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	return boot_cpu_has(X86_FEATURE_USER_SHSTK);
#else
	return false;
#endif
}

/* A trap leaves the address just past the breakpoint, and the uprobe code then moves it back. */
static inline bool coz_at_breakpoint(unsigned long address)
{
	u8 code[2];

	return coz_peek_user(code, address - 1, sizeof(code)) &&
	       (code[0] == UPROBE_SWBP_INSN || code[1] == UPROBE_SWBP_INSN);
}

#endif
