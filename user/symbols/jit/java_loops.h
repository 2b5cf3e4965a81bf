/* SPDX-License-Identifier: GPL-2.0 */
/* A JVM polls for a safepoint in its loops, and says which method the poll is in. */
#ifndef SYMBOLS_JIT_JAVA_LOOPS_H
#define SYMBOLS_JIT_JAVA_LOOPS_H

#include "symbols/jit/vm_structs.h"
#include "symbols/spans.h"

/*
 * The loop around the safepoint at @at, if that is a poll, and the loop lies within @bounds. Else it
 * is empty. All are offsets from the address @code.
 */
struct span java_loop_around(const struct vm_structs *vm, uint64_t code, uint64_t at,
			     struct span bounds);

#endif
