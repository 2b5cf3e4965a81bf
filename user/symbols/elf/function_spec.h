/* SPDX-License-Identifier: GPL-2.0 */
/* From [LIB:]FUNCTION or [LIB:]0xOFFSET, as a user writes it, to a function that has code. */
#ifndef SYMBOLS_ELF_FUNCTION_SPEC_H
#define SYMBOLS_ELF_FUNCTION_SPEC_H

#include "symbols/elf/function_index.h"

/*
 * The label of the one function in @indexes (struct function_index) that @spec names. The errors
 * are those of symbolizer_find_function().
 */
const char *function_spec_resolve(const char *spec, const GPtrArray *indexes, GError **err);

/* Whether @spec names the function @label in @index, or any function if that is NULL. */
bool function_spec_gives(const char *spec, const struct function_index *index, const char *label);

#endif
