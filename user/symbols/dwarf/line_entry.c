// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/line_entry.h"

#include <dwarf.h>

#include "symbols/dwarf/statement.h"
#include "symbols/sorted.h"

struct search {
	const struct inline_tree *tree;
	const char *file;
	unsigned int line;
	unsigned int owner_line;	/* where the function with the line is declared, if known */
};

/* The line at which @instance is declared, if it could contain the line sought. Otherwise 0. */
static unsigned int declared_at(const struct search *search, const struct instance *instance)
{
	Dwarf_Die die = instance->die, unit;
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;

	if (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute), &line) ||
	    line > search->line || (search->owner_line && line != search->owner_line))
		return 0;
	if (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), &file) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return 0;
	return unit_die_file(&unit, file) == search->file ? (unsigned int)line : 0;
}

static uint64_t distance(const struct span *span, uint64_t offset)
{
	if (offset < span->start)
		return span->start - offset;
	return offset < span->end ? 0 : offset - span->end + 1;
}

/*
 * A statement often begins with no instruction of its own, at an offset that belongs to a callee
 * or to a neighbour. Its copy is then the nearest instance of the function that has the line.
 */
static const struct instance *copy_at(const struct search *search, GArray *candidates,
				      uint64_t offset)
{
	const struct instance *innermost = inline_tree_at(search->tree, offset);
	const struct instance *copy;
	uint64_t least = UINT64_MAX;

	if (!innermost)
		return NULL;
	copy = innermost->function;
	for (unsigned int i = 0; i < candidates->len; i++) {
		const struct piece *piece = &g_array_index(candidates, struct piece, i);

		if (piece->instance->function == innermost->function &&
		    distance(&piece->span, offset) <= least) {
			least = distance(&piece->span, offset);
			copy = piece->instance;
		}
	}
	return copy;
}

/* The pieces of the function that has the line: unless known, the last one declared before it. */
static GArray *owner_pieces(const struct search *search)
{
	GArray *pieces = g_array_new(false, false, sizeof(struct piece));
	unsigned int latest = 1;

	for (unsigned int i = 0; i < search->tree->pieces->len; i++) {
		const struct piece *piece = &g_array_index(search->tree->pieces, struct piece, i);
		unsigned int line = declared_at(search, piece->instance);

		if (line > latest) {
			latest = line;
			g_array_set_size(pieces, 0);
		}
		if (line == latest)
			g_array_append_vals(pieces, piece, 1);
	}
	return pieces;
}

/* The line's statements. Its instructions, if it has any, show on the way which function has it. */
static GPtrArray *find_statements(struct search *search, const struct unit *unit)
{
	GPtrArray *statements = g_ptr_array_new();

	for (unsigned int i = 0; i < unit->rows->len; i++) {
		struct row *row = &g_array_index(unit->rows, struct row, i);
		const struct instance *instance;

		if (row->line != search->line || row->file != search->file)
			continue;
		if (row->is_statement)
			g_ptr_array_add(statements, row);
		instance = inline_tree_at(search->tree, row->start);
		if (instance && row->size && !search->owner_line)
			search->owner_line = declared_at(search, instance);
	}
	return statements;
}

static bool is_cold(const struct instance *copy, const struct row *row)
{
	return copy && distance(&copy->function->entry, row->start);
}

/* @firsts maps each copy to its first row. Rows come in order. */
static void offer(GHashTable *firsts, const struct instance *copy, struct row *row)
{
	const struct row *first = g_hash_table_lookup(firsts, copy);

	/* A .cold piece lies before its function, but runs after it, if ever. */
	if (!first || (is_cold(copy, first) && !is_cold(copy, row)))
		g_hash_table_insert(firsts, (void *)copy, row);
}

/* A line that only makes an inlined call may have no row: the callee's first one stands for it. */
static void offer_callees(const struct search *search, const struct unit *unit, GHashTable *firsts)
{
	g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
	GHashTableIter iter;
	void *copy, *first;

	for (unsigned int i = 0; i < unit->rows->len; i++) {
		struct row *row = &g_array_index(unit->rows, struct row, i);
		const struct instance *call;

		if (!row->is_statement)
			continue;
		for (call = inline_tree_at(search->tree, row->start); call; call = call->caller) {
			if (call->call_line == search->line && call->call_file == search->file)
				offer(callees, call->caller, row);
		}
	}
	g_hash_table_iter_init(&iter, callees);
	while (g_hash_table_iter_next(&iter, &copy, &first)) {
		if (!g_hash_table_contains(firsts, copy))
			g_hash_table_insert(firsts, copy, first);
	}
}

/* The column of the first mark at @offset, or 0. */
static unsigned int column_at(GArray *marks, uint64_t offset)
{
	int i = sorted_find(marks, offset - 1) + 1;
	const struct statement *mark;

	if (i == (int)marks->len)
		return 0;
	mark = &g_array_index(marks, struct statement, i);
	return mark->offset == offset ? mark->column : 0;
}

/* Adds the other marks of the statement that stands for each copy: unrolled or repeated code. */
static void add_repeats(const struct search *search, const struct unit *unit, GArray *candidates,
			GHashTable *firsts, GArray *offsets)
{
	g_autoptr(GArray) marks = statement_list(unit, search->file, search->line);

	for (unsigned int i = 0; i < marks->len; i++) {
		if (g_array_index(marks, struct statement, i).is_compound)
			return;
	}
	for (unsigned int i = 0; i < marks->len; i++) {
		const struct statement *mark = &g_array_index(marks, struct statement, i);
		const struct row *first =
			g_hash_table_lookup(firsts, copy_at(search, candidates, mark->offset));

		if (first && mark->column == column_at(marks, first->start))
			g_array_append_vals(offsets, &mark->offset, 1);
	}
}

void line_entry_find(const struct unit *unit, const struct inline_tree *tree, const char *file,
		     unsigned int line, GArray *offsets)
{
	struct search search = { .tree = tree, .file = file, .line = line };
	g_autoptr(GPtrArray) statements = find_statements(&search, unit);
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) candidates = statements->len ? owner_pieces(&search) : NULL;
	bool has_markers = false;
	GHashTableIter iter;
	void *value;

	for (unsigned int i = 0; i < statements->len; i++) {
		struct row *row = statements->pdata[i];

		offer(firsts, copy_at(&search, candidates, row->start), row);
		has_markers |= !row->size;
	}
	if (statements->len > g_hash_table_size(firsts))
		add_repeats(&search, unit, candidates, firsts, offsets);
	/* A compiler that marks statements with empty rows leaves no copy without one. */
	if (!has_markers)
		offer_callees(&search, unit, firsts);
	g_hash_table_iter_init(&iter, firsts);
	while (g_hash_table_iter_next(&iter, NULL, &value))
		g_array_append_vals(offsets, &((struct row *)value)->start, 1);
}
