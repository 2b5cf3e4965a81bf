/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Optimising gcc marks where each statement and inlined call begins, and copies the mark when it
 * unrolls a loop or repeats a block. Other line tables can't tell a copy from a continuation.
 */
#ifndef SYMBOLS_DWARF_STATEMENT_H
#define SYMBOLS_DWARF_STATEMENT_H

#include "symbols/dwarf/unit.h"

struct statement {
	uint64_t offset;
	unsigned int column;
	bool is_compound;	/* next to another at the same column, as in a macro */
};

/* A new array of the marks on @file:@line, sorted. Empty if @unit has no such marks. */
GArray *statement_list(const struct unit *unit, const char *file, unsigned int line);

bool statement_any_compound(const GArray *marks);

/* Whether the first of @marks at @offset is there again, so that two passes begin at once. */
bool statement_is_merged(GArray *marks, uint64_t offset);

#endif
