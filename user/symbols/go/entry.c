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

/* The instruction that stands for one copy of a line. */
struct choice {
	uint64_t offset;
	enum go_sureness sureness;
};

static struct choice choice_in(const struct go_table *table, const struct row *row)
{
	const struct go_function *function = go_table_at(table, row->start);
	struct span span = { row->start, row->start + row->size };
	struct choice choice = { .sureness = GO_DOES_WORK };

	if (span.start == function->span.start)
		choice.offset = go_code_past_stack_check(table, function);
	else
		choice.sureness = go_code_sureness(table, span, &choice.offset);
	return choice;
}

/* The table doesn't mark statements, so take the first of the line's surest instructions. */
static void offer(GHashTable *choices, const struct instance *copy, const struct go_table *table,
		  const struct row *row)
{
	const struct choice *best = g_hash_table_lookup(choices, copy);
	struct choice choice;

	if (best && best->sureness == GO_DOES_WORK)
		return;
	choice = choice_in(table, row);
	if (!best || choice.sureness > best->sureness)
		g_hash_table_insert(choices, (void *)copy, g_memdup2(&choice, sizeof(choice)));
}

void go_entry_line(const struct unit *unit, const struct inline_tree *tree, const char *file,
		   unsigned int line, GArray *offsets)
{
	g_autoptr(GHashTable) choices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	bool only_wrappers = true;
	GHashTableIter all;
	void *copy, *choice;

	for (unsigned int i = 0; i < unit->rows->len; i++) {
		const struct row *row = &g_array_index(unit->rows, struct row, i);
		const struct instance *instance;

		if (row->line != line || row->file != file)
			continue;
		instance = inline_tree_at(tree, row->start);
		only_wrappers &= instance->is_wrapper;
		offer(choices, instance, unit->go, row);
	}
	/* The wrapper that a go or defer statement runs has that statement's line too. */
	g_hash_table_iter_init(&all, choices);
	while (g_hash_table_iter_next(&all, &copy, &choice)) {
		if (only_wrappers || !((const struct instance *)copy)->is_wrapper)
			g_array_append_vals(offsets, &((struct choice *)choice)->offset, 1);
	}
}
