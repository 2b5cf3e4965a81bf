/* SPDX-License-Identifier: GPL-2.0 */
/* Where the calls of a function begin: at its symbols, and wherever it was inlined. */
#ifndef SYMBOLS_DWARF_CALL_ENTRY_H
#define SYMBOLS_DWARF_CALL_ENTRY_H

#include "symbols/dwarf/line_index.h"
#include "symbols/dwarf/miscount.h"

/* Appends to @offsets (uint64_t) the symbols named @name. False if one of them is an IFUNC. */
bool call_entry_symbols(struct object *object, const char *name, GArray *offsets);

/*
 * Appends the inlined copies to @offsets, which holds the symbols. Reads all the DWARF. If a copy
 * would be miscounted, @call is where that was inlined; give its file, if any, to intern_put().
 */
enum miscount call_entry_inlined(struct object *object, const char *name, GArray *offsets,
				 struct location *call);

#endif
