/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The spin loops of one file. A loop through a sampled instruction is found by following the flow of
 * control from it, so neither symbols nor the rest of the file are needed. Addresses are file offsets.
 */
#ifndef SYMBOLS_ELF_SPIN_LOOPS_H
#define SYMBOLS_ELF_SPIN_LOOPS_H

#include "symbols/elf/operation.h"
#include "symbols/spans.h"

struct spin_loops;

/* @decoder is borrowed. */
struct spin_loops *spin_loops_new(struct operation_decoder *decoder);
void spin_loops_free(struct spin_loops *loops);

/* Whether the instruction at @offset is in a spin loop. That is read once, if @fd is not -1. */
bool spin_loops_look_at(struct spin_loops *loops, int fd, uint64_t offset);

/* The call or system call that ends at @end was seen to run sched_yield, so it is like a pause. */
void spin_loops_note_yield(struct spin_loops *loops, int fd, uint64_t end);

/* Of struct span, sorted and disjoint: all that have been found. */
const GArray *spin_loops_spans(const struct spin_loops *loops);

/* It grows whenever they do. */
unsigned int spin_loops_version(const struct spin_loops *loops);

#endif
