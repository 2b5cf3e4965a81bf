/* SPDX-License-Identifier: GPL-2.0 */
/* An object's source lines. What was inlined where is read for each unit when first needed. */
#ifndef SYMBOLS_DWARF_LINE_INDEX_H
#define SYMBOLS_DWARF_LINE_INDEX_H

#include "symbols/dwarf/inline_tree.h"

struct line_index;

/* A source line. @file is normalised and interned, in arguments too. */
struct location {
	const char *file;
	unsigned int line;
};

enum line_use {
	LINE_TO_SPEED_UP,	/* needs an instruction, or an inlined call */
	LINE_TO_PROBE,		/* needs the beginning of a statement, or an inlined call */
};

/* @object is borrowed. If it has no lines, the error names the cause and the remedy. */
struct line_index *line_index_new(struct object *object, GError **err);
void line_index_free(struct line_index *index);

/* The paths of the files that have code. */
const GPtrArray *line_index_files(const struct line_index *index);

/* The units are numbered from 0. A unit's tree is read at the first call. */
unsigned int line_index_nr_units(const struct line_index *index);
const struct unit *line_index_unit(const struct line_index *index, unsigned int number);
const struct inline_tree *line_index_tree(struct line_index *index, unsigned int number);

/* The number of the unit that has the code at @offset, or -1. That holds up to *@end. */
int line_index_unit_at(const struct line_index *index, uint64_t offset, uint64_t *end);

/* These append to an array, in no order and maybe with repeats. */

/* uint64_t: the offset of the first instruction of each copy of @location. */
void line_index_entries(struct line_index *index, const struct location *location, GArray *offsets);

/* unsigned int: the lines of @file that are fit for @use. */
void line_index_lines(struct line_index *index, const char *file, enum line_use use, GArray *lines);

#endif
