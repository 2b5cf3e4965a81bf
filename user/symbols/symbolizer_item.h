/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a symbolizer, for its own files only. */
#ifndef SYMBOLS_SYMBOLIZER_ITEM_H
#define SYMBOLS_SYMBOLIZER_ITEM_H

#include "symbols/elf/function_index.h"
#include "symbols/scope.h"
#include "symbols/symbolizer.h"

struct known_binary {
	struct binary binary;
	char *key;
	GHashTable *locations;
	unsigned int objects;
	GList orphan_link;
	bool is_queued;
	char names[];		/* that @binary points to */
};

struct item {
	uint32_t id;
	struct object *object;
	bool in_scope;
	enum granularity granularity;		/* AUTO until it is decided */
	struct function_index *functions;	/* NULL until needed, like the next */
	struct known_binary *binary;
};

struct symbolizer {
	struct scope *scope;
	GHashTable *by_id;	/* of struct item */
	GPtrArray *items;	/* those that are not closed, sorted by id */
	GHashTable *binaries;	/* struct known_binary, by fingerprint and path */
	GQueue orphans;		/* those that have no object left, the oldest first */
	enum granularity granularity;
};

static inline struct item *item_at(const struct symbolizer *symbolizer, unsigned int i)
{
	return symbolizer->items->pdata[i];
}

/* NULL unless @item, which may be NULL, is in scope and has lines. */
struct line_index *item_lines(const struct item *item);
struct function_index *item_functions(struct item *item);

/* NULL unless @item is in scope and profiled by function. */
struct function_index *item_profiled_functions(const struct symbolizer *symbolizer,
					       struct item *item);

struct known_binary *item_binary(struct symbolizer *symbolizer, struct item *item);
void known_binary_free(void *data);

/* A new list of the binary's locations if @item was its last object, and else NULL. */
GList *item_leave_binary(struct symbolizer *symbolizer, struct item *item);

/* The symbolizer's one copy of @key in the binary of @item. */
const struct target *item_target(struct symbolizer *symbolizer, struct item *item,
				 struct location key);

#endif
