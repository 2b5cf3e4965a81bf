/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the line or function that the user named, or saying why it is not there. Each @maps holds
 * struct code_map. The results are for g_free(), and the errors are those of symbolizer_find().
 */
#ifndef SYMBOLS_CODE_SEARCH_H
#define SYMBOLS_CODE_SEARCH_H

#include "model/target.h"
#include "symbols/scope.h"

/* [LIB:]FILE:LINE, in scope. */
struct target *code_search_line(struct scope *scope, const GPtrArray *maps, const char *spec,
				GError **err);

/* [LIB:]FUNCTION or LIB:0xOFFSET, among the symbols of the binaries in scope. */
struct target *code_search_symbol(const GPtrArray *maps, const char *spec, GError **err);

/* The same, but it may also be inlined only, or failing that in a binary out of scope. */
struct target *code_search_function(const GPtrArray *maps, const char *spec, GError **err);

#endif
