/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Walks the current thread's user stack, in an interrupt. The stack and the tables may hold
 * anything: the walk only reads, never faults, and ends after COZ_MAX_FRAMES.
 */
#ifndef COZ_STACK_H
#define COZ_STACK_H

#include "place.h"

struct pt_regs;

/* Returns how many of @frames it has filled: at least one. */
unsigned int coz_stack_walk(struct coz_mappings *mappings, struct coz_objects *objects,
			    struct pt_regs *regs, u64 *frames);

#endif
