/* SPDX-License-Identifier: GPL-2.0 */
/* Unwind rows for generated code that keeps no frame pointer. */
#ifndef SYMBOLS_JIT_JIT_ROWS_H
#define SYMBOLS_JIT_JIT_ROWS_H

#include "symbols/jit/generated.h"

/* Each gives a new array of struct coz_unwind_row for a space, or NULL if it needs none. */
GArray *jit_rows_of_java(struct generated *generated);

/* @memory_fd is the process's memory. */
GArray *jit_rows_of_python(struct generated *generated, int memory_fd);

#endif
