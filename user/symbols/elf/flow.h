/* SPDX-License-Identifier: GPL-2.0 */
/* An object's flow of control, as far as it shows which instructions always run together. */
#ifndef SYMBOLS_ELF_FLOW_H
#define SYMBOLS_ELF_FLOW_H

#include "symbols/elf/object.h"

struct flow;

/* Reads all the code and data, and holds twice their size. */
struct flow *flow_new(struct object *object);
void flow_free(struct flow *flow);

/*
 * A new array of the offsets (uint64_t) of some instructions that run exactly as often as the one at
 * @offset, the nearest first. No call runs between it and any of them, so they run when it does too.
 */
GArray *flow_equivalents(struct flow *flow, uint64_t offset);

/* The instruction at @offset, for a message, in a new string. */
char *flow_describe(const struct flow *flow, uint64_t offset);

#endif
