/* SPDX-License-Identifier: GPL-2.0 */
/* How Go, from 1.17, finds the running goroutine and its stack. */
#ifndef COZ_GOROUTINE_H
#define COZ_GOROUTINE_H

#include <linux/ptrace.h>

/* A goroutine's record starts with this. */
struct coz_goroutine_stack {
	unsigned long low;
	unsigned long high;
};

/* Further on in it, in bytes: its thread's record, and where it stopped. */
#define COZ_GOROUTINE_THREAD	48
#define COZ_GOROUTINE_SP	56
#define COZ_GOROUTINE_IP	64

/* The address of that record, if @regs are those of Go code. */
static inline unsigned long coz_goroutine_of(const struct pt_regs *regs)
{
	return regs->r14;
}

#endif
