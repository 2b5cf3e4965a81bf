// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/lines.h"

#include <dwarf.h>

#include "symbols/dwarf/source_path.h"
#include "symbols/intern.h"

#define MAX_ROW_SIZE INT32_MAX

/* The reading of one function's instances. */
struct reading {
	const struct unit *unit;
	struct inline_tree *tree;
	const struct go_function *function;
	struct instance *outermost;
	GArray *runs;
	GHashTable *instances;	/* by the number of the call */
};

static int32_t value_at(GArray *runs, uint64_t offset, uint64_t *end)
{
	const struct go_run *run = spans_find(runs, offset, end);

	return run ? run->value : -1;
}

/* @known has the unit's paths, by number. */
static const char *file_of(struct unit *unit, GHashTable *known,
			   const struct go_function *function, int32_t number)
{
	const char *file = g_hash_table_lookup(known, GINT_TO_POINTER(number));
	g_autofree char *name = file ? NULL : go_table_file(unit->go, function, number);
	g_autofree char *path = NULL;

	if (!name)
		return file;
	path = source_path_normalise(NULL, name);
	file = intern_get(path);
	g_ptr_array_add(unit->files, (void *)file);
	g_hash_table_insert(known, GINT_TO_POINTER(number), (void *)file);
	return file;
}

/* The table doesn't mark statements, so any row may begin one. */
static void add_rows(struct unit *unit, GHashTable *known, const struct go_function *function)
{
	g_autoptr(GArray) files = go_table_runs(unit->go, function, GO_FILE);
	g_autoptr(GArray) lines = go_table_runs(unit->go, function, GO_LINE);
	g_autoptr(GArray) calls = go_table_runs(unit->go, function, GO_INLINED_CALL);

	for (uint64_t start = function->span.start, end; start < function->span.end; start = end) {
		struct row row = { .start = start, .is_statement = true };
		int32_t line;

		end = MIN(function->span.end, start + MAX_ROW_SIZE);
		row.file = file_of(unit, known, function, value_at(files, start, &end));
		line = value_at(lines, start, &end);
		value_at(calls, start, &end);
		row.line = (uint32_t)line;
		row.size = end - start;
		if (row.file && line > 0)
			g_array_append_val(unit->rows, row);
	}
}

struct unit *go_lines_unit(const struct go_table *table, unsigned int *next)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	uint32_t number = go_table_function(table, *next)->unit;
	struct unit *unit = unit_new(table->object);

	unit->go = table;
	for (; *next < table->functions->len; ++*next) {
		const struct go_function *function = go_table_function(table, *next);

		if (function->unit != number)
			break;
		spans_add(unit->spans, function->span);
		add_rows(unit, known, function);
	}
	return unit;
}

/* Takes over @name. */
static struct instance *add_instance(struct reading *reading, char *name, uint8_t kind,
				     const struct instance *caller)
{
	struct instance *instance = g_new0(struct instance, 1);

	instance->name = name;
	instance->is_wrapper = kind == reading->unit->go->wrapper_kind;
	instance->number = reading->tree->instances->len;
	instance->caller = caller;
	instance->function = caller ? caller->function : instance;
	g_ptr_array_add(reading->tree->instances, instance);
	return instance;
}

static unsigned int depth_of(const struct instance *instance)
{
	unsigned int depth = 0;

	while ((instance = instance->caller))
		depth++;
	return depth;
}

/* A call's caller is whatever has the instruction at its site. */
static struct instance *instance_of(struct reading *reading, int32_t number)
{
	struct instance *instance = NULL;
	struct go_inlined_call calls[GO_MAX_INLINE_DEPTH];
	int32_t numbers[GO_MAX_INLINE_DEPTH];
	const struct go_table *table = reading->unit->go;
	unsigned int count = 0;

	for (; count < GO_MAX_INLINE_DEPTH; count++) {
		instance = g_hash_table_lookup(reading->instances, GINT_TO_POINTER(number));
		if (instance ||
		    !go_table_inlined_call(table, reading->function, number, &calls[count]))
			break;
		numbers[count] = number;
		number = value_at(reading->runs, calls[count].site, &(uint64_t){ 0 });
		if (number >= numbers[count])
			return reading->outermost;
	}
	instance = instance ?: reading->outermost;
	if (count && count + depth_of(instance) >= GO_MAX_INLINE_DEPTH)
		return reading->outermost;
	while (count--) {
		const struct row *row = unit_row_at(reading->unit, calls[count].site);

		instance = add_instance(reading, go_table_call_name(table, &calls[count]),
					calls[count].kind, instance);
		instance->call_file = row ? row->file : NULL;
		instance->call_line = row ? row->line : 0;
		g_hash_table_insert(reading->instances, GINT_TO_POINTER(numbers[count]), instance);
	}
	return instance;
}

static void add_piece(struct inline_tree *tree, struct instance *instance, struct span span)
{
	struct piece piece = { span, instance, -1 };

	g_array_append_val(tree->pieces, piece);
	for (; !instance->entry.end; instance = tree->instances->pdata[instance->caller->number]) {
		instance->entry = span;
		instance->first_offset = span.start;
	}
}

static void add_function(struct inline_tree *tree, const struct unit *unit,
			 const struct go_function *function)
{
	g_autoptr(GArray) runs = go_table_runs(unit->go, function, GO_INLINED_CALL);
	g_autoptr(GHashTable) instances = g_hash_table_new(NULL, NULL);
	struct reading reading = { unit, tree, function, NULL, runs, instances };
	struct span span = { .end = function->span.start };

	reading.outermost = add_instance(&reading, go_table_function_name(unit->go, function),
					 function->kind, NULL);
	reading.outermost->entry = function->span;
	reading.outermost->first_offset = function->span.start;
	while (span.end < function->span.end) {
		int32_t number;

		span = (struct span){ span.end, function->span.end };
		number = value_at(runs, span.start, &span.end);
		add_piece(tree, instance_of(&reading, number), span);
	}
}

struct inline_tree *go_lines_tree(const struct unit *unit)
{
	struct inline_tree *tree = inline_tree_new();

	for (unsigned int i = 0; i < unit->spans->len; i++) {
		uint64_t start = g_array_index(unit->spans, struct span, i).start;

		add_function(tree, unit, go_table_at(unit->go, start));
	}
	return tree;
}

bool go_lines_replace(const struct go_table *table, Dwarf_Die *die)
{
	return table && dwarf_srclang(die) == DW_LANG_Go;
}

/* Go's own linker writes no such section, and keeps no DWARF of C. */
bool go_lines_need_dwarf(const struct go_table *table)
{
	return !table || elf_file_section(object_elf(table->object), ".eh_frame");
}
