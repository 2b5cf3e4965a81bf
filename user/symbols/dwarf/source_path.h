/* SPDX-License-Identifier: GPL-2.0 */
/* Source files' paths. They come from the machine that built the code, so all is lexical. */
#ifndef SYMBOLS_DWARF_SOURCE_PATH_H
#define SYMBOLS_DWARF_SOURCE_PATH_H

#include <stdbool.h>

/* @name, joined to @directory (which may be NULL), without ".", "//" and inner "..". */
char *source_path_normalise(const char *directory, const char *name);

/* Whether @suffix is all of @path, or its last components. Both are normalised. */
bool source_path_has_suffix(const char *path, const char *suffix);

#endif
