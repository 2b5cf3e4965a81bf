/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions in a Go program's .gopclntab, which stripping leaves in place. The table may hold
 * anything: all that is read from it for a function is bounded by the size of the function's code.
 */
#ifndef SYMBOLS_GO_TABLE_H
#define SYMBOLS_GO_TABLE_H

#include "symbols/elf/object.h"
#include "symbols/go/module.h"

/* Longer names and paths are cut. */
#define GO_MAX_TEXT	4096

struct go_function {
	struct span span;
	uint32_t record;	/* its place in the module's functions */
	uint32_t unit;		/* the same for the functions that were compiled together */
	uint8_t kind;		/* runtime.funcID */
	bool is_outermost;
	bool writes_sp;		/* by more than the table says, as to change stacks */
};

struct go_table {
	const struct object *object;
	struct go_module module;
	GArray *functions;	/* struct go_function, sorted and disjoint */
	uint8_t wrapper_kind;	/* that of the compiler's adapters */
};

enum go_column {
	GO_FRAME_SIZE,		/* without the return address */
	GO_FILE,
	GO_LINE,
	GO_INLINED_CALL,	/* the innermost, or -1 */
};

/* Code along which a column has one value. */
struct go_run {
	struct span span;
	int32_t value;
};

struct go_inlined_call {
	uint32_t name;
	uint8_t kind;
	uint64_t site;		/* the offset of an instruction that has the caller's line */
};

/* NULL if @object, which is borrowed, has no table that can be read. */
struct go_table *go_table_new(const struct object *object);
void go_table_free(struct go_table *table);

static inline const struct go_function *go_table_function(const struct go_table *table,
							  unsigned int i)
{
	return &g_array_index(table->functions, struct go_function, i);
}

/* The function that holds @offset, or NULL. @table may be NULL. */
const struct go_function *go_table_at(const struct go_table *table, uint64_t offset);

/* The first function called @name that is no wrapper, or NULL. */
const struct go_function *go_table_find(const struct go_table *table, const char *name);

/* A new array of struct go_run. They adjoin from the function's start, but may end early. */
GArray *go_table_runs(const struct go_table *table, const struct go_function *function,
		      enum go_column column);

/* @number is a value of GO_INLINED_CALL. */
bool go_table_inlined_call(const struct go_table *table, const struct go_function *function,
			   int32_t number, struct go_inlined_call *call);

/* These return new strings. @number is a value of GO_FILE, and may give NULL. */
char *go_table_file(const struct go_table *table, const struct go_function *function,
		    int32_t number);
char *go_table_function_name(const struct go_table *table, const struct go_function *function);
char *go_table_call_name(const struct go_table *table, const struct go_inlined_call *call);

/* @symbol as Go's tracebacks have it: with [...] for type arguments, and without .abi0. */
char *go_plain_name(const char *symbol);

#endif
