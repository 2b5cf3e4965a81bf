/* SPDX-License-Identifier: GPL-2.0 */
/* One compilation unit's line table, in file offsets. */
#ifndef SYMBOLS_DWARF_UNIT_H
#define SYMBOLS_DWARF_UNIT_H

#include <elfutils/libdw.h>

#include "symbols/elf/object.h"

struct go_table;

/* Where several rows share an offset, only the last has a size. */
struct row {
	uint64_t start;
	const char *file;
	uint32_t line;
	uint32_t size : 31;
	uint32_t is_statement : 1;
};

/* Paths here are normalised and interned: compare the pointers. */
struct unit {
	const struct object *object;
	const struct go_table *go;	/* if it is from Go's table, and so has no @die */
	Dwarf_Die die;
	GArray *spans;		/* struct span: the unit's code, sorted */
	GPtrArray *files;	/* paths, by DWARF file number */
	GArray *rows;		/* struct row, sorted */
};

/* An empty one. */
struct unit *unit_new(const struct object *object);

/* NULL if the unit has no code, or no line table that can be read. */
struct unit *unit_read(const struct object *object, Dwarf_Die *die);
void unit_free(struct unit *unit);

/* NULL if there is no such file. */
const char *unit_file(const struct unit *unit, uint64_t number);

/* The row that covers @offset, or NULL. */
const struct row *unit_row_at(const struct unit *unit, uint64_t offset);

/* File @number of the unit at @die, which need have no code. NULL unless a unit with code has it. */
const char *unit_die_file(Dwarf_Die *die, size_t number);

#endif
