/* SPDX-License-Identifier: GPL-2.0 */
/*
 * No wake says whom a spinning thread waited for. This guesses it from what the other threads were
 * doing, and links the sample to that work as the module links a wakee to its waker. It does
 * the same for a monitor, which polls on the others' behalf.
 */
#ifndef MODEL_SPINNERS_H
#define MODEL_SPINNERS_H

#include "model/steps.h"

struct spinners;

/* @steps is borrowed, and its spinning steps are changed. */
struct spinners *spinners_new(struct steps *steps);
void spinners_free(struct spinners *spinners);

void spinners_note_monitor(struct spinners *spinners, int32_t tid);

/* Takes each step once, in order, before a path is followed through it. */
void spinners_read(struct spinners *spinners, uint32_t index);

#endif
