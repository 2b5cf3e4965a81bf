/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of one function, by file offset, and which can lead to which. */
#ifndef SYMBOLS_ELF_ROUTINE_H
#define SYMBOLS_ELF_ROUTINE_H

#include "symbols/elf/object.h"
#include "symbols/elf/operation.h"

/* A new array of struct operation for the code in @span, up to the first that is unknown. */
GArray *routine_read(const struct object *object, struct span span);

static inline const struct operation *routine_at(const GArray *routine, unsigned int i)
{
	return &g_array_index(routine, struct operation, i);
}

/*
 * A new array with a flag for each instruction: whether it can run after number @from, with none at
 * the sorted offsets @barriers (uint64_t) on the way. Jumps through tables are not followed.
 */
bool *routine_reach(GArray *routine, unsigned int from, GArray *barriers);

/*
 * The number of the branch that ends a loop around number @i, if that is straight code which reads
 * and writes only whole vectors. Or -1.
 */
int routine_vector_loop(const GArray *routine, unsigned int i);

#endif
