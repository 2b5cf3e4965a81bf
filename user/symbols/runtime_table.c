// SPDX-License-Identifier: GPL-2.0
#include "symbols/runtime_table.h"

#include "base/error.h"

struct entry {
	enum runtime runtime;
	GArray *parts;		/* struct runtime_part; NULL until needed */
};

struct runtime_table {
	struct scope *scope;
	GHashTable *entries;	/* by id */
};

static void free_entry(void *data)
{
	struct entry *entry = data;

	g_clear_pointer(&entry->parts, g_array_unref);
	g_free(entry);
}

struct runtime_table *runtime_table_new(struct scope *scope)
{
	struct runtime_table *table = g_new(struct runtime_table, 1);

	*table = (struct runtime_table){ scope, g_hash_table_new_full(NULL, NULL, NULL, free_entry) };
	return table;
}

void runtime_table_free(struct runtime_table *table)
{
	g_hash_table_unref(table->entries);
	g_free(table);
}

void runtime_table_forget(struct runtime_table *table, uint32_t id)
{
	g_hash_table_remove(table->entries, GUINT_TO_POINTER(id));
}

static struct entry *entry_of(struct runtime_table *table, struct code_map *map)
{
	void *id = GUINT_TO_POINTER(code_map_id(map));
	struct entry *entry = g_hash_table_lookup(table->entries, id);

	if (!entry) {
		entry = g_new0(struct entry, 1);
		entry->runtime = runtime_of(code_map_object(map));
		g_hash_table_insert(table->entries, id, entry);
	}
	return entry;
}

enum runtime runtime_table_runtime(struct runtime_table *table, struct code_map *map)
{
	return entry_of(table, map)->runtime;
}

/* NULL if it is no runtime. */
static GArray *parts_of(struct runtime_table *table, struct code_map *map)
{
	struct entry *entry = entry_of(table, map);

	if (entry->runtime && !entry->parts)
		entry->parts = runtime_parts(entry->runtime, code_map_functions(map));
	return entry->parts;
}

/* They are in scope wherever the user's code is, unless that was narrowed. */
static bool is_in_scope(struct runtime_table *table, struct code_map *map)
{
	if (scope_names_sources(table->scope) || scope_granularity(table->scope) == GRANULARITY_LINE)
		return false;
	if (runtime_generates_code(runtime_table_runtime(table, map)))
		return scope_has_binary(table->scope, code_map_path(map), true);
	return code_map_in_scope(map);
}

bool runtime_table_frame(struct runtime_table *table, struct code_map *map, uint64_t offset,
			 struct frame *frame)
{
	GArray *parts = parts_of(table, map);
	uint64_t end = UINT64_MAX;
	const struct runtime_part *part = parts ? spans_find(parts, offset, &end) : NULL;

	if (!part)
		return false;
	*frame = (struct frame){
		.function = code_map_target(map, TARGET_FUNCTION, part->label, 0),
		.flags = is_in_scope(table, map) ? FRAME_FUNCTION_IN_SCOPE | FRAME_BINARY_IN_SCOPE : 0,
	};
	return true;
}

void runtime_table_spans(struct runtime_table *table, struct code_map *map,
			 const struct target *target, GArray *spans)
{
	const GArray *parts;

	if (target->kind != TARGET_FUNCTION || !runtime_may_be_part(target->name) ||
	    (target->object && !code_map_may_have(map, target)))
		return;
	parts = parts_of(table, map);
	for (unsigned int i = 0; parts && i < parts->len; i++) {
		const struct runtime_part *part = &g_array_index(parts, struct runtime_part, i);

		if (g_str_equal(part->label, target->name))
			spans_add(spans, part->span);
	}
}

struct target *runtime_table_find(struct runtime_table *table, const GPtrArray *maps,
				  const char *spec, GError **err)
{
	struct target found = { 0 };

	for (unsigned int i = 0; i < maps->len && runtime_may_be_part(spec); i++) {
		const GArray *parts = parts_of(table, maps->pdata[i]);
		const char *label = parts ? runtime_part_named(parts, spec) : NULL;

		if (!label)
			continue;
		if (found.name && found.name != label) {
			error_set(err, ERROR_USAGE, "'%s' fits more than one. Give %s or %s.", spec,
				  found.name, label);
			return NULL;
		}
		/* With no binary, it stands for that of every program in the language. */
		found = found.name ? (struct target){ .kind = TARGET_FUNCTION, .name = label } :
				     code_map_target(maps->pdata[i], TARGET_FUNCTION, label, 0);
	}
	return found.name ? target_copy(&found) : NULL;
}
