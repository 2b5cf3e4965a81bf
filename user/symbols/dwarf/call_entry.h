/* SPDX-License-Identifier: GPL-2.0 */
/* Where the calls of a function begin: at its symbols, and wherever it was inlined. */
#ifndef SYMBOLS_DWARF_CALL_ENTRY_H
#define SYMBOLS_DWARF_CALL_ENTRY_H

#include "symbols/elf/object.h"

/* Appends to @offsets (uint64_t) the symbols named @name. False if one of them is an IFUNC. */
bool call_entry_symbols(struct object *object, const char *name, GArray *offsets);

/* Appends the inlined copies to @offsets, which holds the symbols. Reads all the DWARF. */
void call_entry_inlined(struct object *object, const char *name, GArray *offsets);

#endif
