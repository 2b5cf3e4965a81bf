// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/line_index.h"

#include <dwarf.h>

#include "symbols/dwarf/line_entry.h"
#include "symbols/go/entry.h"
#include "symbols/go/lines.h"
#include "symbols/sorted.h"
#include "symbols/spans.h"

struct indexed_unit {
	struct unit *unit;
	struct inline_tree *tree;	/* NULL until needed */
};

struct unit_span {
	struct span span;
	unsigned int unit;
};

struct line_index {
	GArray *units;		/* struct indexed_unit */
	GArray *spans;		/* struct unit_span, sorted; clang writes no .debug_aranges */
	GPtrArray *files;
	struct go_table *go;	/* or NULL */
};

static void add_unit(struct line_index *index, struct unit *unit, GHashTable *files)
{
	struct indexed_unit indexed = { .unit = unit };
	const char *last = NULL;

	for (unsigned int i = 0; i < unit->spans->len; i++) {
		struct unit_span span = {
			.span = g_array_index(unit->spans, struct span, i),
			.unit = index->units->len,
		};

		g_array_append_val(index->spans, span);
	}
	for (unsigned int i = 0; i < unit->rows->len; i++) {
		const char *file = g_array_index(unit->rows, struct row, i).file;

		if (file != last && g_hash_table_add(files, (void *)file))
			g_ptr_array_add(index->files, (void *)file);
		last = file;
	}
	g_array_append_val(index->units, indexed);
}

static void read_units(struct line_index *index, struct object *object)
{
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
	Dwarf *dwarf = go_lines_need_dwarf(index->go) ? object_dwarf(object) : NULL;
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	for (unsigned int next = 0; index->go && next < index->go->functions->len;)
		add_unit(index, go_lines_unit(index->go, &next), files);
	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		/* libdw clears the entry of a unit whose version it doesn't know. */
		struct unit *unit = die.cu && !go_lines_replace(index->go, &die) ?
				    unit_read(object, &die) : NULL;

		if (unit)
			add_unit(index, unit, files);
	}
	g_array_sort(index->spans, sorted_compare);
}

struct line_index *line_index_new(struct object *object, GError **err)
{
	struct line_index *index = g_new0(struct line_index, 1);

	index->units = g_array_new(false, false, sizeof(struct indexed_unit));
	index->spans = g_array_new(false, false, sizeof(struct unit_span));
	index->files = g_ptr_array_new();
	index->go = go_table_new(object);
	read_units(index, object);
	if (index->units->len)
		return index;
	line_index_free(index);
	object_explain_no_lines(object, err);
	return NULL;
}

static struct indexed_unit *unit_at(const struct line_index *index, unsigned int i)
{
	return &g_array_index(index->units, struct indexed_unit, i);
}

void line_index_free(struct line_index *index)
{
	if (!index)
		return;
	for (unsigned int i = 0; i < index->units->len; i++) {
		inline_tree_free(unit_at(index, i)->tree);
		unit_free(unit_at(index, i)->unit);
	}
	go_table_free(index->go);
	g_ptr_array_unref(index->files);
	g_array_unref(index->spans);
	g_array_unref(index->units);
	g_free(index);
}

const GPtrArray *line_index_files(const struct line_index *index)
{
	return index->files;
}

static const struct inline_tree *tree_of(struct indexed_unit *indexed)
{
	if (!indexed->tree && indexed->unit->go) {
		indexed->tree = go_lines_tree(indexed->unit);
	} else if (!indexed->tree) {
		Dwarf_Die root = object_unit_root(indexed->unit->object, indexed->unit->die);

		indexed->tree = inline_tree_read(indexed->unit, &root);
	}
	return indexed->tree;
}

unsigned int line_index_nr_units(const struct line_index *index)
{
	return index->units->len;
}

const struct unit *line_index_unit(const struct line_index *index, unsigned int number)
{
	return unit_at(index, number)->unit;
}

const struct inline_tree *line_index_tree(struct line_index *index, unsigned int number)
{
	return tree_of(unit_at(index, number));
}

int line_index_unit_at(const struct line_index *index, uint64_t offset, uint64_t *end)
{
	const struct unit_span *span = spans_find(index->spans, offset, end);

	return span ? (int)span->unit : -1;
}

/* The next unit from *@i on that names @file, or NULL. */
static struct indexed_unit *next_unit_with(const struct line_index *index, const char *file,
					   unsigned int *i)
{
	while (*i < index->units->len) {
		struct indexed_unit *indexed = unit_at(index, (*i)++);

		if (g_ptr_array_find(indexed->unit->files, file, NULL))
			return indexed;
	}
	return NULL;
}

static bool is_call_from(const struct piece *piece, const char *file)
{
	return piece->instance->call_file == file && piece->span.start < piece->span.end;
}

void line_index_entries(struct line_index *index, const struct location *location, GArray *offsets)
{
	struct indexed_unit *indexed;
	unsigned int i = 0;

	while ((indexed = next_unit_with(index, location->file, &i))) {
		if (indexed->unit->go)
			go_entry_line(indexed->unit, tree_of(indexed), location->file,
				      location->line, offsets);
		else
			line_entry_find(indexed->unit, tree_of(indexed), location->file,
					location->line, offsets);
	}
}

static void add_row_lines(const GArray *rows, const char *file, enum line_use use, GArray *lines)
{
	for (unsigned int i = 0; i < rows->len; i++) {
		const struct row *row = &g_array_index(rows, struct row, i);

		if (row->file == file && (use == LINE_TO_PROBE ? row->is_statement : row->size))
			g_array_append_vals(lines, &row->line, 1);
	}
}

static void add_call_lines(const GArray *pieces, const char *file, GArray *lines)
{
	for (unsigned int i = 0; i < pieces->len; i++) {
		const struct piece *piece = &g_array_index(pieces, struct piece, i);

		if (is_call_from(piece, file))
			g_array_append_vals(lines, &piece->instance->call_line, 1);
	}
}

void line_index_lines(struct line_index *index, const char *file, enum line_use use, GArray *lines)
{
	struct indexed_unit *indexed;
	unsigned int i = 0;

	while ((indexed = next_unit_with(index, file, &i))) {
		add_row_lines(indexed->unit->rows, file, use, lines);
		add_call_lines(tree_of(indexed)->pieces, file, lines);
	}
}
