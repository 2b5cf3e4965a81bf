/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own frames, as places that don't tell where the kernel is. */
#ifndef COZ_KERNEL_STACK_H
#define COZ_KERNEL_STACK_H

#include <coz_abi.h>

struct pt_regs;

/*
 * Walks the kernel code that an interrupt with @regs has stopped; with @softirq_only, no further
 * than the softirq. Returns how many of @frames it has filled: 1 to COZ_MAX_KERNEL_FRAMES.
 */
unsigned int coz_kernel_stack_walk(struct pt_regs *regs, bool softirq_only, u64 *frames);

int coz_kernel_symbol_name(struct coz_kernel_symbol *request);

#endif
