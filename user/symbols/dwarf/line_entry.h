/* SPDX-License-Identifier: GPL-2.0 */
/* Where a line begins. Its code is scattered, so one instruction stands for each copy. */
#ifndef SYMBOLS_DWARF_LINE_ENTRY_H
#define SYMBOLS_DWARF_LINE_ENTRY_H

#include "symbols/dwarf/inline_tree.h"

/* Appends to @offsets (uint64_t) the first statement of each copy of @file:@line in @unit. */
void line_entry_find(const struct unit *unit, const struct inline_tree *tree, const char *file,
		     unsigned int line, GArray *offsets);

#endif
