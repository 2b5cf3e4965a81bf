/* SPDX-License-Identifier: GPL-2.0 */
/* What a debugging information entry says of a function, itself or through those it refers to. */
#ifndef SYMBOLS_DWARF_DIE_H
#define SYMBOLS_DWARF_DIE_H

#include <elfutils/libdw.h>

/* The attribute @kind, or else NULL or 0. */
const char *die_text(Dwarf_Die die, unsigned int kind);
Dwarf_Word die_number(Dwarf_Die die, unsigned int kind);

/* The entry that all the copies of a function share. */
Dwarf_Die die_origin(Dwarf_Die die);

/* NULL in C, and for the C++ functions of gcc that are local to their unit. */
const char *die_linkage_name(Dwarf_Die origin);

/* A new string: the name within its namespaces and classes, without arguments. */
char *die_qualified_name(Dwarf_Die origin);

#endif
