// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/code_table.h"

#include "symbols/sorted.h"

struct code_table {
	GTree *codes;		/* each is its own key, since it begins with its start */
	void (*drop)(struct jit_code *code, void *data);
	void *data;
};

struct code_table *code_table_new(void (*drop)(struct jit_code *code, void *data), void *data)
{
	struct code_table *table = g_new(struct code_table, 1);

	*table = (struct code_table){ g_tree_new(sorted_compare), drop, data };
	return table;
}

void code_table_take(struct code_table *table, struct jit_code *code)
{
	g_tree_remove(table->codes, code);
}

static void remove_code(struct code_table *table, struct jit_code *code)
{
	code_table_take(table, code);
	table->drop(code, table->data);
}

void code_table_free(struct code_table *table)
{
	struct jit_code *code;

	while ((code = code_table_next(table, 0)))
		remove_code(table, code);
	g_tree_unref(table->codes);
	g_free(table);
}

struct jit_code *code_table_next(const struct code_table *table, uint64_t offset)
{
	GTreeNode *node = g_tree_lower_bound(table->codes, &offset);

	return node ? g_tree_node_value(node) : NULL;
}

static int compare_with_offset(const void *code, const void *offset)
{
	const struct span *span = code;

	return (*(const uint64_t *)offset >= span->end) - (*(const uint64_t *)offset < span->start);
}

struct jit_code *code_table_find(const struct code_table *table, uint64_t offset)
{
	return g_tree_search(table->codes, compare_with_offset, &offset);
}

bool code_table_add(struct code_table *table, struct jit_code *code)
{
	struct jit_code *old = code_table_find(table, code->span.start);

	if (old)
		remove_code(table, old);
	while ((old = code_table_next(table, code->span.start)) && old->span.start < code->span.end)
		remove_code(table, old);
	if (g_tree_nnodes(table->codes) == JIT_MAX_CODES) {
		table->drop(code, table->data);
		return false;
	}
	g_tree_insert(table->codes, code, code);
	return true;
}
