/* SPDX-License-Identifier: GPL-2.0 */
/* From an object's code to the functions and lines that it stands for, with inlining, and back. */
#ifndef SYMBOLS_DWARF_FRAME_INDEX_H
#define SYMBOLS_DWARF_FRAME_INDEX_H

#include "symbols/dwarf/line_index.h"
#include "symbols/elf/function_index.h"

struct frame_index;

/* Its strings are interned, and any may be NULL. */
struct source_frame {
	const char *label;
	struct location at;
	const char *home;	/* the file of @at, or else the one that declares the function */
};

/* Both indexes are borrowed, and are of one object. */
struct frame_index *frame_index_new(struct line_index *lines,
				    const struct function_index *functions);
void frame_index_free(struct frame_index *index);

/*
 * Appends (struct source_frame) the function at @offset, and then each that was inlined into the
 * one before. Returns an offset up to which the code has these same frames.
 */
uint64_t frame_index_at(struct frame_index *index, uint64_t offset, GArray *frames);

/* These append (struct span), in no order, exactly the code that has some frame: */

/* at @location; */
void frame_index_line_spans(struct frame_index *index, const struct location *location,
			    GArray *spans);

/* in a file that is in the set @files; */
void frame_index_file_spans(struct frame_index *index, GHashTable *files, GArray *spans);

/* or of an inlined copy of @label. Unless @everywhere, only in the units that were read already. */
void frame_index_inlined_spans(struct frame_index *index, const char *label, bool everywhere,
			       GArray *spans);

/* A new table of the labels of all that was inlined, each with its linkage name or NULL. */
GHashTable *frame_index_inlined(struct frame_index *index);

#endif
