/* SPDX-License-Identifier: GPL-2.0 */
/* Which sources and binaries experiments may choose from. */
#ifndef SYMBOLS_SCOPE_H
#define SYMBOLS_SCOPE_H

#include <stdbool.h>

struct scope;

enum granularity {
	GRANULARITY_AUTO,	/* by line where an object has lines, and else by function */
	GRANULARITY_LINE,
	GRANULARITY_FUNCTION,
};

/* The patterns are as for symbolizer_new(). */
struct scope *scope_new(const char *const *sources, const char *const *binaries);
void scope_free(struct scope *scope);

/* It is GRANULARITY_AUTO at first. */
void scope_set_granularity(struct scope *scope, enum granularity granularity);
enum granularity scope_granularity(const struct scope *scope);

/* False for the default scope of sources. */
bool scope_names_sources(const struct scope *scope);

/* @file is interned. The answer is remembered. No file named coz.h is in any scope. */
bool scope_has_source(struct scope *scope, const char *file);

/* Takes @file, which is interned, out of the default scope: a binary says it is not the user's. */
void scope_disown_source(struct scope *scope, const char *file);

/* Call it when interned paths may have gone: their addresses will be used again. */
void scope_forget_sources(struct scope *scope);

/* For a function whose source file isn't known. @name is without its object's. */
bool scope_has_function(const struct scope *scope, const char *name);

bool scope_has_binary(const struct scope *scope, const char *path, bool is_main);

#endif
