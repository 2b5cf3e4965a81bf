/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps one process's generated code in step with what its runtime says of it. */
#ifndef OBJECTS_SPACE_H
#define OBJECTS_SPACE_H

#include "objects/sight.h"
#include "symbols/jit/generated.h"

struct space;

/* Borrows @generated. NULL if the process is gone. */
struct space *space_new(pid_t pid, struct generated *generated);

/* With @tidies, the files that `cozctl run` had it write are deleted. */
void space_free(struct space *space, bool tidies);

/* Looks for its files, and leaves it alone. @runtimes: the struct object that are a runtime's. */
void space_examine(struct space *space, const GArray *regions, const GPtrArray *runtimes);

/* Reads what is new. A JVM is asked if that is due, which each of @misses brings nearer. */
void space_read(struct space *space, unsigned int misses);

/* A new array of struct coz_unwind_row if they have changed, or else NULL. */
GArray *space_take_rows(struct space *space);

const struct sight *space_sight(const struct space *space);

/* Whether it has all the files that it is going to have. */
bool space_is_settled(const struct space *space);

#endif
