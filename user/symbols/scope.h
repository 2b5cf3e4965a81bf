/* SPDX-License-Identifier: GPL-2.0 */
/* Which sources and binaries experiments may choose from. */
#ifndef SYMBOLS_SCOPE_H
#define SYMBOLS_SCOPE_H

#include "symbols/elf/object.h"

struct scope;

/* The patterns are as for symbolizer_new(). */
struct scope *scope_new(const char *const *sources, const char *const *binaries);
void scope_free(struct scope *scope);

/* False for the default scope of sources. */
bool scope_names_sources(const struct scope *scope);

/* @file is interned. The answer is remembered. No file named coz.h is in any scope. */
bool scope_has_source(struct scope *scope, const char *file);

/* Call it when interned paths may have gone: their addresses will be used again. */
void scope_forget_sources(struct scope *scope);

bool scope_has_binary(const struct scope *scope, const char *path, bool is_main);

#endif
