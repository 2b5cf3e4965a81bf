/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which builds of its binaries a run had. A run knows only of those that it met, so two runs are of
 * one build unless a binary that is in scope in either shows otherwise.
 */
#ifndef PROFILE_BUILDS_H
#define PROFILE_BUILDS_H

#include "model/stack_index.h"

struct builds;

struct builds *builds_new(void);
void builds_free(struct builds *builds);

/* @id is a build ID or a checksum. Does nothing if it or @path is NULL. */
void builds_add(struct builds *builds, const char *path, const char *id, bool in_scope);

/* The binaries of the code in scope on the stacks of @tree's counts, from @first on. */
void builds_add_stacks(struct builds *builds, const struct call_tree *tree,
		       struct stack_index *index, uint32_t first);
void builds_join(struct builds *builds, const struct builds *other);

/* The first by name of the binaries that they had different builds of, or NULL. */
const char *builds_difference(const struct builds *a, const struct builds *b);

#endif
