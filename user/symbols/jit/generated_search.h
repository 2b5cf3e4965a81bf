/* SPDX-License-Identifier: GPL-2.0 */
/* Finding what the user named in generated code. Each @spaces holds struct generated. */
#ifndef SYMBOLS_JIT_GENERATED_SEARCH_H
#define SYMBOLS_JIT_GENERATED_SEARCH_H

#include "symbols/jit/generated.h"

/*
 * The line or function that @spec names, for g_free(). A function must be in scope if @in_scope.
 * If there is none, *@err is not set.
 */
struct target *generated_search(const GPtrArray *spaces, const char *spec, bool in_scope,
				GError **err);

/* If there are functions in scope, makes *@err, of a function that was not found, list those. */
void generated_search_suggest(const GPtrArray *spaces, const char *spec, GError **err);

/* Appends the paths of the sources, which are borrowed. */
void generated_search_sources(const GPtrArray *spaces, GPtrArray *paths);

#endif
