/* SPDX-License-Identifier: GPL-2.0 */
/* From a target to its selector. */
#ifndef SYMBOLS_TARGET_COMPILER_H
#define SYMBOLS_TARGET_COMPILER_H

#include <stdint.h>

#include "model/selector.h"
#include "model/target.h"
#include "symbols/kernel/kernel_symbols.h"
#include "symbols/runtime_table.h"

struct target_compiler;

/* All are borrowed. @maps holds struct code_map and @spaces struct generated, sorted by id. */
struct target_compiler *target_compiler_new(const GPtrArray *maps, const GPtrArray *spaces,
					    struct runtime_table *runtimes);
void target_compiler_free(struct target_compiler *compiler);

/* The user named @target, so every unit is to be searched for it, sampled or not. */
void target_compiler_note_named(struct target_compiler *compiler, const struct target *target);

/* Call it when the object @id has gone, or has come into scope. */
void target_compiler_forget(struct target_compiler *compiler, uint32_t id);

/* As symbolizer_select(). @kernel may be NULL. */
bool target_compiler_select(struct target_compiler *compiler, struct kernel_symbols *kernel,
			    const struct target *target, struct selector *selector, GError **err);

#endif
