// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/table.h"

#include <string.h>

#define FIELD		4UL
#define NO_OFFSET	UINT32_MAX

/* The fields of runtime._func. Four single bytes end it, and then come two arrays. */
enum {
	RECORD_NAME = 1,
	RECORD_FRAME_SIZE = 4,
	RECORD_FILE,
	RECORD_LINE,
	RECORD_NR_COLUMNS,
	RECORD_UNIT,
	RECORD_BYTES_1_18,
	RECORD_BYTES_1_20,
};

enum { BYTE_KIND, BYTE_FLAGS, BYTE_NR_DATA = 3 };

#define FLAG_TOP_FRAME		(1U << 0)
#define FLAG_SP_WRITE		(1U << 1)

/* Places in those arrays. */
#define COLUMN_INLINED_CALL	2
#define DATA_INLINED_CALLS	3

/* Of runtime.inlinedCall, in bytes. */
struct call_layout {
	unsigned int size, kind, name, site;
};

static const struct call_layout call_1_18 = { 20, 2, 12, 16 }, call_1_20 = { 16, 0, 4, 8 };

static uint32_t field_of(const struct go_table *table, const struct go_function *function,
			 uint64_t field)
{
	return (uint32_t)go_number_at(table->module.functions, function->record + field * FIELD,
				      FIELD);
}

static unsigned int bytes_field(const struct go_table *table)
{
	return table->module.is_before_1_20 ? RECORD_BYTES_1_18 : RECORD_BYTES_1_20;
}

static uint8_t byte_of(const struct go_table *table, const struct go_function *function,
		       unsigned int byte)
{
	return (uint8_t)(field_of(table, function, bytes_field(table)) >> (8 * byte));
}

/* 0 if the function lacks it. */
static uint32_t column_offset(const struct go_table *table, const struct go_function *function,
			      enum go_column column)
{
	if (column != GO_INLINED_CALL)
		return field_of(table, function, RECORD_FRAME_SIZE + column);
	if (field_of(table, function, RECORD_NR_COLUMNS) <= COLUMN_INLINED_CALL)
		return 0;
	return field_of(table, function, bytes_field(table) + 1 + COLUMN_INLINED_CALL);
}

/* A column is pairs of a change in the value, with its sign in the lowest bit, and a length. */
GArray *go_table_runs(const struct go_table *table, const struct go_function *function,
		      enum go_column column)
{
	GArray *runs = g_array_new(false, false, sizeof(struct go_run));
	uint32_t offset = column_offset(table, function, column);
	struct bytes bytes = go_bytes_from(table->module.runs, offset);
	struct go_run run = { .span.end = function->span.start, .value = -1 };

	while (offset && run.span.end < function->span.end) {
		uint32_t change = (uint32_t)bytes_uleb(&bytes);
		uint64_t length = bytes_uleb(&bytes);

		if (bytes.damaged || !length || (!change && runs->len))
			break;
		run.value = (int32_t)((uint32_t)run.value + ((change >> 1) ^ -(change & 1)));
		run.span.start = run.span.end;
		run.span.end += MIN(length, function->span.end - run.span.start);
		g_array_append_val(runs, run);
	}
	return runs;
}

/* The index gives each function's entry and record. The next entry comes after some padding. */
static bool read_function(const struct go_table *table, uint64_t number,
			  struct go_function *function)
{
	struct bytes index = go_bytes_from(table->module.functions, number * 2 * FIELD);
	uint64_t entry = bytes_fixed(&index, FIELD), record = bytes_fixed(&index, FIELD);
	uint64_t next = bytes_fixed(&index, FIELD);

	if (index.damaged || next <= entry ||
	    !object_code_span(table->object, table->module.text + entry, next - entry,
			      &function->span))
		return false;
	function->record = (uint32_t)record;
	function->unit = field_of(table, function, RECORD_UNIT);
	function->kind = byte_of(table, function, BYTE_KIND);
	function->is_outermost = byte_of(table, function, BYTE_FLAGS) & FLAG_TOP_FRAME;
	function->writes_sp = byte_of(table, function, BYTE_FLAGS) & FLAG_SP_WRITE;
	return true;
}

/* C that Go's own linker took in is listed too, but has no frame sizes. */
static void add_function(struct go_table *table, struct go_function *function)
{
	g_autoptr(GArray) sizes = go_table_runs(table, function, GO_FRAME_SIZE);

	if (!sizes->len)
		return;
	function->span.end = g_array_index(sizes, struct go_run, sizes->len - 1).span.end;
	g_array_append_vals(table->functions, function, 1);
	/* Its number differs between releases, but is always the last. */
	table->wrapper_kind = MAX(table->wrapper_kind, function->kind);
}

struct go_table *go_table_new(const struct object *object)
{
	struct go_table *table;
	struct go_module module;
	uint64_t count, covered = 0;

	if (!go_module_find(object_elf(object), &module))
		return NULL;
	table = g_new0(struct go_table, 1);
	table->object = object;
	table->module = module;
	table->functions = g_array_new(false, false, sizeof(struct go_function));
	count = MIN(module.nr_functions, bytes_left(&module.functions) / (2 * FIELD));
	for (uint64_t i = 0; i < count; i++) {
		struct go_function function;

		if (!read_function(table, i, &function) || function.span.start < covered ||
		    function.span.end > UINT32_MAX)
			continue;
		covered = function.span.end;
		add_function(table, &function);
	}
	if (table->functions->len)
		return table;
	go_table_free(table);
	return NULL;
}

void go_table_free(struct go_table *table)
{
	if (!table)
		return;
	g_array_unref(table->functions);
	g_free(table);
}

const struct go_function *go_table_at(const struct go_table *table, uint64_t offset)
{
	return table ? spans_find(table->functions, offset, &(uint64_t){ 0 }) : NULL;
}

const struct go_function *go_table_find(const struct go_table *table, const char *name)
{
	for (unsigned int i = 0; i < table->functions->len; i++) {
		const struct go_function *function = go_table_function(table, i);
		g_autofree char *own = go_table_function_name(table, function);

		if (function->kind != table->wrapper_kind && !strcmp(own, name))
			return function;
	}
	return NULL;
}

bool go_table_inlined_call(const struct go_table *table, const struct go_function *function,
			   int32_t number, struct go_inlined_call *call)
{
	const struct call_layout *layout = table->module.is_before_1_20 ? &call_1_18 : &call_1_20;
	uint64_t data = bytes_field(table) + 1UL + field_of(table, function, RECORD_NR_COLUMNS);
	uint64_t calls = field_of(table, function, data + DATA_INLINED_CALLS);
	struct bytes bytes;

	if (number < 0 || byte_of(table, function, BYTE_NR_DATA) <= DATA_INLINED_CALLS ||
	    calls == NO_OFFSET)
		return false;
	bytes = go_bytes_from(table->module.function_data, calls + (uint64_t)number * layout->size);
	call->name = (uint32_t)go_number_at(bytes, layout->name, FIELD);
	call->kind = (uint8_t)go_number_at(bytes, layout->kind, 1);
	call->site = function->span.start + go_number_at(bytes, layout->site, FIELD);
	return bytes_left(&bytes) >= layout->size && call->site < function->span.end;
}

static char *text_at(struct bytes texts, uint64_t offset)
{
	struct bytes text = go_bytes_from(texts, offset);
	size_t most = MIN(bytes_left(&text), GO_MAX_TEXT);

	if (!most || !text.next[0])
		return NULL;
	return g_strndup((const char *)text.next, strnlen((const char *)text.next, most));
}

char *go_table_file(const struct go_table *table, const struct go_function *function,
		    int32_t number)
{
	struct bytes entry = go_bytes_from(table->module.unit_files,
					   ((uint64_t)function->unit + (uint32_t)number) * FIELD);
	uint64_t offset = bytes_fixed(&entry, FIELD);

	return number < 0 || entry.damaged ? NULL : text_at(table->module.files, offset);
}

char *go_plain_name(const char *symbol)
{
	const char *open = strchr(symbol, '['), *close = strrchr(symbol, ']');
	char *name;

	if (open && close && open < close)
		name = g_strdup_printf("%.*s[...%s", (int)(open - symbol), symbol, close);
	else
		name = g_strdup(symbol);
	if (g_str_has_suffix(name, ".abi0"))
		*strrchr(name, '.') = '\0';
	return name;
}

static char *name_at(const struct go_table *table, uint32_t offset)
{
	g_autofree char *name = text_at(table->module.names, offset);

	return go_plain_name(name ?: "{unnamed}");
}

char *go_table_function_name(const struct go_table *table, const struct go_function *function)
{
	return name_at(table, field_of(table, function, RECORD_NAME));
}

char *go_table_call_name(const struct go_table *table, const struct go_inlined_call *call)
{
	return name_at(table, call->name);
}
