/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where to count the calls of a Go function, or the visits to a line. Each of these appends to
 * @offsets (uint64_t).
 */
#ifndef SYMBOLS_GO_ENTRY_H
#define SYMBOLS_GO_ENTRY_H

#include "symbols/dwarf/inline_tree.h"
#include "symbols/go/table.h"

/* The functions called @name, past their stack checks. */
void go_entry_functions(const struct go_table *table, const char *name, GArray *offsets);

/* Their inlined copies. */
void go_entry_inlined(const struct go_table *table, const char *name, GArray *offsets);

/* As line_entry_find(), for a unit from go_lines_unit(). */
void go_entry_line(const struct unit *unit, const struct inline_tree *tree, const char *file,
		   unsigned int line, GArray *offsets);

#endif
