/* SPDX-License-Identifier: GPL-2.0 */
/* Labels for inlined copies of functions. A copy has the label of the out-of-line one, if any. */
#ifndef SYMBOLS_DWARF_INLINE_NAMES_H
#define SYMBOLS_DWARF_INLINE_NAMES_H

#include "symbols/dwarf/line_index.h"
#include "symbols/elf/function_index.h"

struct inline_names;

/* Both indexes are borrowed, and are of one object. */
struct inline_names *inline_names_new(struct line_index *lines,
				      const struct function_index *functions);
void inline_names_free(struct inline_names *names);

/* Call it for a tree before asking about its instances. */
void inline_names_meet(struct inline_names *names, const struct inline_tree *tree);

/* Interned, and never NULL. */
const char *inline_names_label(struct inline_names *names, const struct instance *instance);

#endif
