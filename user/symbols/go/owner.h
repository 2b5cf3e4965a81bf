/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a Go program's own source files from those of the standard library, of its dependencies
 * and of cgo. Only the binary is asked: the sources are seldom where it runs.
 */
#ifndef SYMBOLS_GO_OWNER_H
#define SYMBOLS_GO_OWNER_H

#include "symbols/elf/object.h"

struct go_owner;

/* NULL unless @object, which is borrowed, has Go's table. */
struct go_owner *go_owner_new(const struct object *object);
void go_owner_free(struct go_owner *owner);

/* @file is normalised, and may be C that cgo compiled. */
bool go_owner_has(const struct go_owner *owner, const char *file);

/* Whether the code at @offset is in a Go function that begins in such a file. */
bool go_owner_has_function(const struct go_owner *owner, uint64_t offset);

#endif
