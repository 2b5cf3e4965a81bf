/* SPDX-License-Identifier: GPL-2.0 */
/* From [LIB:]FUNCTION or [LIB:]0xOFFSET, as a user writes it, to a function that has code. */
#ifndef SYMBOLS_ELF_FUNCTION_SPEC_H
#define SYMBOLS_ELF_FUNCTION_SPEC_H

#include "symbols/elf/function_index.h"


/* The functions of one object that a SPEC may name. Below, @all is an array of these. */
struct function_names {
	const struct function_index *index;
	GHashTable *inlined;	/* NULL, or more labels, each with its mangled name or NULL */
};

/*
 * The label of the one function that @spec names. If there are several that is ERROR_USAGE, but if
 * there is none *@err is not set.
 */
const char *function_spec_resolve(const char *spec, const GArray *all, GError **err);

/* Whether @spec names the function @label, or any function if that is NULL. */
bool function_spec_gives(const char *spec, const struct function_names *names, const char *label);

/* ERROR_NOT_FOUND if @spec names an IFUNC. */
bool function_spec_check_direct(const char *spec, const GArray *all, GError **err);

/* The labels most like @spec, as from nearest_finish(). */
char *function_spec_nearest(const char *spec, const GArray *all);

#endif
