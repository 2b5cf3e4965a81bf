/* SPDX-License-Identifier: GPL-2.0 */
/* All that is particular to x86-64, but for what instruction.h says of its code. */
#ifndef COZ_ARCH_H
#define COZ_ARCH_H

#include <linux/mm_types.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#include <coz_abi.h>

#include "instruction.h"

#define COZ_DWARF_FP			6
#define COZ_DWARF_SP			7

static inline unsigned long coz_dwarf_register(const struct pt_regs *regs, unsigned int number)
{
	const unsigned long values[COZ_UNWIND_REGISTERS] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13,
		regs->r14, regs->r15,
	};

	return values[number % COZ_UNWIND_REGISTERS];
}

static inline bool coz_is_vdso(const struct vm_area_struct *vma)
{
	return vma->vm_start == (unsigned long)vma->vm_mm->context.vdso &&
	       user_64bit_mode(task_pt_regs(current));
}

static inline bool coz_in_syscall(const struct pt_regs *user_regs)
{
	return (long)user_regs->orig_ax >= 0;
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
