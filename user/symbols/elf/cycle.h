/* SPDX-License-Identifier: GPL-2.0 */
/* One way round a loop, and what its flow of data says about whether it only waits. */
#ifndef SYMBOLS_ELF_CYCLE_H
#define SYMBOLS_ELF_CYCLE_H

#include "symbols/elf/operation.h"

#define CYCLE_MAX_LENGTH 128

/* In the order in which they run. The first follows the last. */
struct cycle {
	unsigned int length;
	const struct operation *operations[CYCLE_MAX_LENGTH];
};

/* Whether a cycle with @operation could pass cycle_only_waits(). */
bool cycle_may_wait_with(const struct operation *operation);

/* It pauses or polls, and computes nothing but how long it has waited, or will. */
bool cycle_only_waits(const struct cycle *cycle);

/*
 * Whether @cycle is only the idle way round a loop of work, going by @other, which begins by leaving
 * it at a branch. Either @other is an inner loop, whose count @cycle starts afresh, or both advance
 * the same counter, which then counts items and not the length of a wait.
 */
bool cycle_is_part_of_work(const struct cycle *cycle, const struct cycle *other);

#endif
