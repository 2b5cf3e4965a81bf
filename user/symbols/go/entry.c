// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/entry.h"

#include <string.h>

#include "symbols/go/code.h"
#include "symbols/go/lines.h"

/*
 * A wrapper may have the name of the function that it calls, as between calling conventions or for
 * a generic function. It is counted only if there is nothing else of that name.
 */
static bool counts_wrappers(const struct go_table *table, const char *name)
{
	return !go_table_find(table, name);
}

static void add_functions(const struct go_table *table, const char *name, bool wrappers,
			  GArray *offsets)
{
	for (unsigned int i = 0; i < table->functions->len; i++) {
		const struct go_function *function = go_table_function(table, i);
		g_autofree char *own = go_table_function_name(table, function);
		uint64_t offset;

		if ((function->kind == table->wrapper_kind) != wrappers || strcmp(own, name))
			continue;
		offset = go_code_past_stack_check(table, function);
		g_array_append_val(offsets, offset);
	}
}

void go_entry_functions(const struct go_table *table, const char *name, GArray *offsets)
{
	g_autofree char *plain = go_plain_name(name);

	add_functions(table, plain, counts_wrappers(table, plain), offsets);
}

static bool is_counted(const struct instance *instance, const char *name, bool wrappers)
{
	if (!instance->caller || strcmp(instance->name, name))
		return false;
	if (instance->is_wrapper)
		return wrappers;
	return !wrappers || !instance->caller->is_wrapper || strcmp(instance->caller->name, name);
}

void go_entry_inlined(const struct go_table *table, const char *name, GArray *offsets)
{
	g_autofree char *plain = go_plain_name(name);
	bool wrappers = counts_wrappers(table, plain);

	for (unsigned int next = 0; next < table->functions->len;) {
		struct unit *unit = go_lines_unit(table, &next);
		struct inline_tree *tree = go_lines_tree(unit);

		for (unsigned int i = 0; i < tree->instances->len; i++) {
			const struct instance *instance = tree->instances->pdata[i];

			if (is_counted(instance, plain, wrappers))
				g_array_append_vals(offsets, &instance->first_offset, 1);
		}
		inline_tree_free(tree);
		unit_free(unit);
	}
}

void go_entry_line(const struct unit *unit, const struct inline_tree *tree, const char *file,
		   unsigned int line, GArray *offsets)
{
	g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < unit->rows->len; i++) {
		const struct row *row = &g_array_index(unit->rows, struct row, i);
		const struct go_function *function;
		uint64_t offset = row->start;

		if (row->line != line || row->file != file ||
		    !g_hash_table_add(copies, (void *)inline_tree_at(tree, offset)))
			continue;
		function = go_table_at(unit->go, offset);
		if (offset == function->span.start)
			offset = go_code_past_stack_check(unit->go, function);
		g_array_append_val(offsets, offset);
	}
}
