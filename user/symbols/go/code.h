/* SPDX-License-Identifier: GPL-2.0 */
/* The little that must be read from a Go function's instructions. */
#ifndef SYMBOLS_GO_CODE_H
#define SYMBOLS_GO_CODE_H

#include "symbols/go/table.h"

/*
 * The first instruction that runs once for each call. A function that finds its stack too small
 * grows it, or yields to another goroutine, and then starts again.
 */
uint64_t go_code_past_stack_check(const struct go_table *table, const struct go_function *function);

/*
 * For runtime.systemstack: the code that runs on the thread's own stack, and the offset of the
 * running goroutine in runtime.m. False if the code is not as in the releases that we know.
 */
bool go_code_read_switch(const struct go_table *table, const struct go_function *function,
			 struct span *switched, int32_t *goroutine_offset);

#endif
