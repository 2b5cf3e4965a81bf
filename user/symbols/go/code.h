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

/* How surely code runs just when its line does. The compiler moves values wherever that is cheap. */
enum go_sureness {
	GO_SAVES_REGISTER,
	GO_COPIES_VALUE,
	GO_LOADS_CONSTANT,	/* or jumps, or does nothing */
	GO_DOES_WORK,
};

/* That of the surest of the first instructions in @span, which is at *@offset. */
enum go_sureness go_code_sureness(const struct go_table *table, struct span span, uint64_t *offset);

/*
 * For runtime.systemstack: the code that runs on the thread's own stack, and the offset of the
 * running goroutine in runtime.m. False if the code is not as in the releases that we know.
 */
bool go_code_read_switch(const struct go_table *table, const struct go_function *function,
			 struct span *switched, int32_t *goroutine_offset);

#endif
