/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one unit, and the copies of others that were inlined into them. */
#ifndef SYMBOLS_DWARF_INLINE_TREE_H
#define SYMBOLS_DWARF_INLINE_TREE_H

#include "symbols/dwarf/unit.h"

/* One copy of a function's code. */
struct instance {
	Dwarf_Die die;
	char *name;				/* instead of @die, if it is from Go's table */
	bool is_wrapper;			/* Go's compiler made it, to adapt a call */
	unsigned int number;			/* its place in the tree's instances */
	const struct instance *caller;		/* NULL unless it was inlined */
	const struct instance *function;	/* the outermost caller, or else itself */
	const char *call_file;			/* NULL if the call's line isn't known */
	unsigned int call_line;
	struct span entry;			/* the piece listed first, which isn't .cold */
	uint64_t first_offset;			/* where it is entered; 0 if it has no code */
};

/* A stretch of an instance's code, with all that was inlined into it. It may be empty. */
struct piece {
	struct span span;
	const struct instance *instance;
	int enclosing;		/* the index of the last piece still open at its start, or -1 */
};

struct inline_tree {
	GPtrArray *instances;
	GArray *pieces;		/* sorted by start, callers first */
};

/* An empty one. */
struct inline_tree *inline_tree_new(void);

/* @root is the unit's own entry, or that of its half in a .dwo file. */
struct inline_tree *inline_tree_read(const struct unit *unit, const Dwarf_Die *root);
void inline_tree_free(struct inline_tree *tree);

/* The innermost instance that holds @offset, or NULL. */
const struct instance *inline_tree_at(const struct inline_tree *tree, uint64_t offset);

/* The file in which the function of @instance, one of @unit's, is declared. Or NULL. */
const char *instance_declaring_file(const struct instance *instance, const struct unit *unit);

#endif
