/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An object's code, divided into functions: by its symbols, and where it has none by its call frame
 * information. Each function has a label, "OBJECT:NAME" or "OBJECT:0xOFFSET", which is interned.
 */
#ifndef SYMBOLS_ELF_FUNCTION_INDEX_H
#define SYMBOLS_ELF_FUNCTION_INDEX_H

#include "symbols/elf/function.h"

struct function_part {
	struct span span;
	const char *label;
};

struct function_index {
	struct object *object;
	GArray *symbols;	/* struct function, by offset; pieces have their function's names */
	GArray *parts;		/* struct function_part, sorted and disjoint */
	GPtrArray *labels;	/* our references to them */
};

/*
 * Never NULL. It leaves out the linker's stubs and a program's entry point, which do no work.
 * @debug is a debug file with more symbols, or NULL. It is not kept.
 */
struct function_index *function_index_new(struct object *object, Elf *debug);
void function_index_free(struct function_index *index);

/* The label of the function that holds @offset, or NULL. */
const char *function_index_locate(const struct function_index *index, uint64_t offset);

/* Appends (struct span) all the code that has @label. */
void function_index_spans(const struct function_index *index, const char *label, GArray *spans);

/* The label for a function called @name. It lasts as long as @index. */
const char *function_index_label(const struct function_index *index, const char *name);

#endif
