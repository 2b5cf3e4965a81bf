/* SPDX-License-Identifier: GPL-2.0 */
/* Go's lines and inlined calls, in the shapes that DWARF's are read into. */
#ifndef SYMBOLS_GO_LINES_H
#define SYMBOLS_GO_LINES_H

#include "symbols/dwarf/inline_tree.h"
#include "symbols/go/table.h"

/* Calls that are inlined deeper than this count as their function's own code. */
#define GO_MAX_INLINE_DEPTH	128

/*
 * The unit of function *@next and those after it that were compiled with it, which *@next is moved
 * past. It has a span for each function, and borrows @table.
 */
struct unit *go_lines_unit(const struct go_table *table, unsigned int *next);

/* The tree of such a unit. Its pieces don't nest: each is of the innermost instance alone. */
struct inline_tree *go_lines_tree(const struct unit *unit);

/* Whether the DWARF unit at @die only repeats what @table has. That may be NULL. */
bool go_lines_replace(const struct go_table *table, Dwarf_Die *die);

/* Whether there may be C beside the Go, which only DWARF describes. @table may be NULL. */
bool go_lines_need_dwarf(const struct go_table *table);

#endif
