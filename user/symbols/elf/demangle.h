/* SPDX-License-Identifier: GPL-2.0 */
/* The names of C++ and Rust functions, as people write them. */
#ifndef SYMBOLS_ELF_DEMANGLE_H
#define SYMBOLS_ELF_DEMANGLE_H

#include <stdbool.h>

/* A new string, without a return type or a hash. A copy of @symbol if that isn't mangled. */
char *demangle(const char *symbol);

/*
 * Whether @name is @demangled, perhaps less its arguments, template arguments, ABI tags or
 * anonymous namespaces.
 */
bool demangled_matches(const char *demangled, const char *name);

/* A new string, perhaps empty, that is part of every symbol that answers to @name. */
char *demangled_word(const char *name);

/* Whether @symbol, which may be NULL, is written as those of C++ and Rust are. */
bool is_mangled(const char *symbol);

#endif
