/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of generated code by their offset in a space. New code puts an end to any that it overlaps. */
#ifndef SYMBOLS_JIT_CODE_TABLE_H
#define SYMBOLS_JIT_CODE_TABLE_H

#include "symbols/binary_table.h"
#include "symbols/jit/jit_functions.h"
#include "symbols/jit/sink.h"

#define JIT_MAX_CODES	(1 << 20)

/* A part of some code that has the same frames throughout. It lasts up to the next one. */
struct jit_stretch {
	uint32_t start;		/* from that of the code */
	uint32_t first_frame;
};

struct jit_code {
	struct span span;
	uint64_t address;
	struct jit_function *function;
	enum jit_tier tier;
	GArray *lines;		/* struct jit_line, with addresses from the code's start; or NULL */
	unsigned int edition;	/* of the map that last listed it */

	/* These are NULL until its frames are first needed. */
	GArray *stretches;	/* struct jit_stretch, of which the first starts at 0 */
	GArray *frames;		/* struct frame */
	GPtrArray *arrivals;	/* struct binary, for each target in scope that it has */

	/* Of a JVM's code, once they have been read. */
	bool has_layout;
	uint32_t frame_bytes;
	uint32_t prologue_bytes;
};

struct code_table;

/* @drop is given each piece that leaves the table. */
struct code_table *code_table_new(void (*drop)(struct jit_code *code, void *data), void *data);
void code_table_free(struct code_table *table);

/* Takes over @code. False if the table is full: it is then dropped. */
bool code_table_add(struct code_table *table, struct jit_code *code);

/* Gives @code, which is in the table, back to the caller. */
void code_table_take(struct code_table *table, struct jit_code *code);

/* NULL if none holds @offset. */
struct jit_code *code_table_find(const struct code_table *table, uint64_t offset);

/* The first that starts at @offset or later, or NULL. */
struct jit_code *code_table_next(const struct code_table *table, uint64_t offset);

#define code_table_for_each(code, table) \
	for ((code) = code_table_next(table, 0); (code); (code) = code_table_next(table, (code)->span.end))

#endif
