// SPDX-License-Identifier: GPL-2.0
#include "symbols/symbolizer.h"

#include "symbols/sorted.h"
#include "symbols/symbolizer_item.h"

static void free_item(void *data)
{
	struct item *item = data;

	function_index_free(item->functions);
	object_free(item->object);
	g_free(item);
}

struct symbolizer *symbolizer_new(const char *const *source_scope, const char *const *binary_scope)
{
	struct symbolizer *symbolizer = g_new0(struct symbolizer, 1);

	symbolizer->scope = scope_new(source_scope, binary_scope);
	symbolizer->by_id = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, free_item);
	symbolizer->items = g_ptr_array_new();
	symbolizer->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						     known_binary_free);
	return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	g_hash_table_unref(symbolizer->binaries);
	g_hash_table_unref(symbolizer->by_id);
	g_ptr_array_unref(symbolizer->items);
	scope_free(symbolizer->scope);
	g_free(symbolizer);
}

void symbolizer_set_granularity(struct symbolizer *symbolizer, enum granularity granularity)
{
	symbolizer->granularity = granularity;
}

void symbolizer_add(struct symbolizer *symbolizer, uint32_t id, struct object *object)
{
	struct item *item = g_new0(struct item, 1);
	unsigned int place = symbolizer->items->len;

	item->id = id;
	item->object = object;
	item->in_scope = scope_has_binary(symbolizer->scope, object_path(object), false);
	while (place && item_at(symbolizer, place - 1)->id > id)
		place--;
	g_ptr_array_insert(symbolizer->items, (int)place, item);
	g_hash_table_insert(symbolizer->by_id, &item->id, item);
}

void symbolizer_mark_main(struct symbolizer *symbolizer, uint32_t id)
{
	struct item *item = g_hash_table_lookup(symbolizer->by_id, &id);

	if (item)
		item->in_scope = scope_has_binary(symbolizer->scope, object_path(item->object),
						  true);
}

struct object *symbolizer_object(const struct symbolizer *symbolizer, uint32_t id)
{
	const struct item *item = g_hash_table_lookup(symbolizer->by_id, &id);

	return item ? item->object : NULL;
}

GArray *symbolizer_entries(const struct symbolizer *symbolizer)
{
	GArray *entries = g_array_new(false, false, sizeof(struct symbolizer_entry));

	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		const struct item *item = item_at(symbolizer, i);
		struct symbolizer_entry entry = { item->id, item->object };

		g_array_append_val(entries, entry);
	}
	return entries;
}

struct line_index *item_lines(const struct item *item)
{
	return item && item->in_scope ? object_lines(item->object, NULL) : NULL;
}

struct function_index *item_functions(struct item *item)
{
	if (!item->functions)
		item->functions = function_index_new(item->object);
	return item->functions;
}

static bool has_source_in_scope(struct scope *scope, const struct line_index *index)
{
	const GPtrArray *files = line_index_files(index);

	for (unsigned int i = 0; i < files->len; i++) {
		if (scope_has_source(scope, files->pdata[i]))
			return true;
	}
	return false;
}

/* NULL if it has lines to profile. A Rust program built without -g may have its library's. */
static char *why_not_by_line(struct scope *scope, struct object *object)
{
	g_autoptr(GError) cause = NULL;
	struct line_index *index = object_lines(object, &cause);

	if (!index)
		return g_strdup(cause->message);
	if (scope_names_sources(scope) || has_source_in_scope(scope, index))
		return NULL;
	return g_strdup_printf("%s has lines only for the system's sources. Build it with -g.",
			       object_path(object));
}

static enum granularity decide(const struct symbolizer *symbolizer, struct item *item)
{
	g_autofree char *reason = NULL;
	const char *outcome = "Until then it is profiled by function.";

	if (symbolizer->granularity != GRANULARITY_AUTO)
		return symbolizer->granularity;
	reason = why_not_by_line(symbolizer->scope, item->object);
	if (!reason)
		return GRANULARITY_LINE;
	if (!item_functions(item)->parts->len)
		outcome = "It has no functions to profile either.";
	object_add_notice(item->object, g_strjoin(" ", reason, outcome, NULL));
	return GRANULARITY_FUNCTION;
}

struct function_index *item_profiled_functions(const struct symbolizer *symbolizer,
					       struct item *item)
{
	if (!item || !item->in_scope)
		return NULL;
	if (item->granularity == GRANULARITY_AUTO) {
		item->granularity = decide(symbolizer, item);
		if (item->granularity == GRANULARITY_FUNCTION &&
		    scope_names_sources(symbolizer->scope))
			object_add_notice(item->object,
					  g_strdup_printf("--source-scope does not narrow %s, as it is profiled by function.",
							  object_path(item->object)));
	}
	return item->granularity == GRANULARITY_FUNCTION ? item_functions(item) : NULL;
}

bool symbolizer_is_indexed(const struct symbolizer *symbolizer, uint32_t id)
{
	const struct item *item = g_hash_table_lookup(symbolizer->by_id, &id);

	return item && item->binary;
}

void symbolizer_close(struct symbolizer *symbolizer, uint32_t id)
{
	struct item *item = g_hash_table_lookup(symbolizer->by_id, &id);

	if (item_profiled_functions(symbolizer, item) || item_lines(item))
		item_binary(symbolizer, item);
	object_close(item->object);
	g_ptr_array_remove(symbolizer->items, item);
}

GList *symbolizer_remove(struct symbolizer *symbolizer, uint32_t id)
{
	struct item *item = g_hash_table_lookup(symbolizer->by_id, &id);
	GList *orphaned;

	if (!item)
		return NULL;
	orphaned = item_leave_binary(symbolizer, item);
	g_ptr_array_remove(symbolizer->items, item);
	g_hash_table_remove(symbolizer->by_id, &id);
	scope_forget_sources(symbolizer->scope);
	return orphaned;
}

static bool is_in_scope(const char *file, void *scope)
{
	return scope_has_source(scope, file);
}

const struct target *symbolizer_locate(struct symbolizer *symbolizer, uint32_t id,
				       uint64_t offset)
{
	struct item *item = g_hash_table_lookup(symbolizer->by_id, &id);
	const struct function_index *functions = item_profiled_functions(symbolizer, item);
	struct location found = { 0 };
	struct line_index *index;

	if (functions) {
		found.file = function_index_locate(functions, offset);
		return found.file ? item_target(symbolizer, item, found) : NULL;
	}
	index = item_lines(item);
	if (!index || !line_index_locate(index, offset, is_in_scope, symbolizer->scope, &found))
		return NULL;
	return item_target(symbolizer, item, found);
}

static void append_merged(GArray *ranges, uint32_t id, GArray *spans)
{
	g_array_sort(spans, sorted_compare);
	for (unsigned int i = 0; i < spans->len;) {
		const struct span *span = &g_array_index(spans, struct span, i);
		struct code_range range = { id, span->start, span->end };

		for (; i < spans->len && span->start <= range.end; i++, span++)
			range.end = MAX(range.end, span->end);
		g_array_append_val(ranges, range);
	}
}

/* A new array of struct span: the code that @item has for @location, whatever its binary. */
static GArray *spans_in(const struct symbolizer *symbolizer, struct item *item,
			const struct target *location)
{
	GArray *spans = g_array_new(false, false, sizeof(struct span));

	if (location->line && item_lines(item))
		line_index_spans(item_lines(item),
				 &(struct location){ location->name, location->line }, spans);
	else if (!location->line && item_profiled_functions(symbolizer, item))
		function_index_spans(item->functions, location->name, spans);
	return spans;
}

static bool is_of(struct symbolizer *symbolizer, struct item *item, const struct binary *binary)
{
	/* The path comes first, so that no other file is read. */
	if (!item->binary && item->in_scope && object_fd(item->object) >= 0 &&
	    g_str_equal(object_path(item->object), binary->path))
		item_binary(symbolizer, item);
	return item->binary && &item->binary->binary == binary;
}

static int by_id(const void *a, const void *b)
{
	return compare_numbers(((const struct item *)a)->id, ((const struct item *)b)->id);
}

GArray *symbolizer_ranges(struct symbolizer *symbolizer, const struct target *location)
{
	GArray *ranges = g_array_new(false, false, sizeof(struct code_range));
	g_autoptr(GList) items = NULL;
	GHashTableIter all;
	void *item;

	g_hash_table_iter_init(&all, symbolizer->by_id);
	while (g_hash_table_iter_next(&all, NULL, &item))
		if (is_of(symbolizer, item, symbolizer_binary(location)))
			items = g_list_insert_sorted(items, item, by_id);
	for (const GList *next = items; next; next = next->next) {
		g_autoptr(GArray) spans = spans_in(symbolizer, next->data, location);

		append_merged(ranges, ((struct item *)next->data)->id, spans);
	}
	return ranges;
}
