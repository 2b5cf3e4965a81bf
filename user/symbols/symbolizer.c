// SPDX-License-Identifier: GPL-2.0
#include "symbols/symbolizer.h"

#include "base/error.h"
#include "symbols/code_map.h"
#include "symbols/code_search.h"
#include "symbols/jit/generated_search.h"
#include "symbols/scope_check.h"
#include "symbols/target_compiler.h"
#include "symbols/target_search.h"

struct symbolizer {
	struct scope *scope;
	struct binary_table *binaries;
	GHashTable *by_id;	/* of struct code_map */
	GPtrArray *all;		/* the same, sorted by id */
	GPtrArray *open;	/* those that are not closed, likewise */
	GPtrArray *spaces;	/* of struct generated, likewise */
	struct binary_table *arrivals;	/* of their code */
	struct runtime_table *runtimes;
	bool names_binaries;
	struct target_compiler *compiler;
	struct kernel_symbols *kernel;
};

struct symbolizer *symbolizer_new(const char *const *source_scope, const char *const *binary_scope)
{
	struct symbolizer *symbolizer = g_new0(struct symbolizer, 1);

	symbolizer->scope = scope_new(source_scope, binary_scope);
	symbolizer->binaries = binary_table_new(false);
	symbolizer->by_id = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)code_map_free);
	symbolizer->all = g_ptr_array_new();
	symbolizer->open = g_ptr_array_new();
	symbolizer->spaces = g_ptr_array_new_with_free_func((GDestroyNotify)generated_free);
	symbolizer->arrivals = binary_table_new(true);
	symbolizer->runtimes = runtime_table_new(symbolizer->scope);
	symbolizer->names_binaries = binary_scope && *binary_scope;
	symbolizer->compiler =
		target_compiler_new(symbolizer->all, symbolizer->spaces, symbolizer->runtimes);
	return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	target_compiler_free(symbolizer->compiler);
	runtime_table_free(symbolizer->runtimes);
	g_ptr_array_unref(symbolizer->spaces);
	binary_table_free(symbolizer->arrivals);
	g_ptr_array_unref(symbolizer->open);
	g_ptr_array_unref(symbolizer->all);
	g_hash_table_unref(symbolizer->by_id);
	binary_table_free(symbolizer->binaries);
	scope_free(symbolizer->scope);
	g_free(symbolizer);
}

void symbolizer_set_granularity(struct symbolizer *symbolizer, enum granularity granularity)
{
	scope_set_granularity(symbolizer->scope, granularity);
}

void symbolizer_set_kernel(struct symbolizer *symbolizer, struct kernel_symbols *kernel)
{
	symbolizer->kernel = kernel;
}

static struct code_map *map_of(const struct symbolizer *symbolizer, uint32_t id)
{
	return g_hash_table_lookup(symbolizer->by_id, GUINT_TO_POINTER(id));
}

static void insert_sorted(GPtrArray *maps, struct code_map *map)
{
	unsigned int place = maps->len;

	while (place && code_map_id(maps->pdata[place - 1]) > code_map_id(map))
		place--;
	g_ptr_array_insert(maps, (int)place, map);
}

void symbolizer_add(struct symbolizer *symbolizer, uint32_t id, struct object *object)
{
	struct code_map *map = code_map_new(id, object, symbolizer->scope, symbolizer->binaries);

	insert_sorted(symbolizer->all, map);
	insert_sorted(symbolizer->open, map);
	g_hash_table_insert(symbolizer->by_id, GUINT_TO_POINTER(id), map);
}

/* The index of the first space whose number is @id or more. */
static unsigned int space_index(const struct symbolizer *symbolizer, uint32_t id)
{
	unsigned int low = 0, high = symbolizer->spaces->len;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (generated_id(symbolizer->spaces->pdata[middle]) < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct generated *space_of(const struct symbolizer *symbolizer, uint32_t id)
{
	unsigned int i = space_index(symbolizer, id);

	return i < symbolizer->spaces->len && generated_id(symbolizer->spaces->pdata[i]) == id ?
	       symbolizer->spaces->pdata[i] : NULL;
}

struct generated *symbolizer_add_space(struct symbolizer *symbolizer, uint32_t id)
{
	struct generated *space = generated_new(id, symbolizer->scope, symbolizer->arrivals);

	g_ptr_array_insert(symbolizer->spaces, (int)space_index(symbolizer, id), space);
	return space;
}

enum runtime symbolizer_runtime(struct symbolizer *symbolizer, uint32_t id)
{
	struct code_map *map = map_of(symbolizer, id);

	return map ? runtime_table_runtime(symbolizer->runtimes, map) : RUNTIME_NONE;
}

void symbolizer_mark_main(struct symbolizer *symbolizer, uint32_t id)
{
	struct code_map *map = map_of(symbolizer, id);

	if (!symbolizer->names_binaries && runtime_generates_code(symbolizer_runtime(symbolizer, id)))
		return;
	if (map && code_map_mark_main(map))
		target_compiler_forget(symbolizer->compiler, id);
}

bool symbolizer_is_indexed(const struct symbolizer *symbolizer, uint32_t id)
{
	const struct code_map *map = map_of(symbolizer, id);

	return map && code_map_in_scope(map) && code_map_binary(map);
}

void symbolizer_close(struct symbolizer *symbolizer, uint32_t id)
{
	struct code_map *map = map_of(symbolizer, id);

	runtime_table_runtime(symbolizer->runtimes, map);
	code_map_close(map);
	g_ptr_array_remove(symbolizer->open, map);
}

void symbolizer_remove(struct symbolizer *symbolizer, uint32_t id)
{
	struct code_map *map = map_of(symbolizer, id);

	if (space_of(symbolizer, id))
		g_ptr_array_remove_index(symbolizer->spaces, space_index(symbolizer, id));
	if (!map)
		return;
	target_compiler_forget(symbolizer->compiler, id);
	runtime_table_forget(symbolizer->runtimes, id);
	g_ptr_array_remove(symbolizer->open, map);
	g_ptr_array_remove(symbolizer->all, map);
	g_hash_table_remove(symbolizer->by_id, GUINT_TO_POINTER(id));
	scope_forget_sources(symbolizer->scope);
}

struct object *symbolizer_object(const struct symbolizer *symbolizer, uint32_t id)
{
	const struct code_map *map = map_of(symbolizer, id);

	return map ? code_map_object(map) : NULL;
}

struct line_index *symbolizer_lines(struct symbolizer *symbolizer, uint32_t id, GError **err)
{
	return code_map_lines(map_of(symbolizer, id), err);
}

GArray *symbolizer_entries(const struct symbolizer *symbolizer)
{
	GArray *entries = g_array_new(false, false, sizeof(struct symbolizer_entry));

	for (unsigned int i = 0; i < symbolizer->open->len; i++) {
		const struct code_map *map = symbolizer->open->pdata[i];
		struct symbolizer_entry entry = { code_map_id(map), code_map_object(map) };

		g_array_append_val(entries, entry);
	}
	return entries;
}

const struct binary *symbolizer_object_binary(const struct symbolizer *symbolizer, uint32_t id)
{
	const struct code_map *map = map_of(symbolizer, id);

	return map ? code_map_binary(map) : NULL;
}

const struct binary *symbolizer_target_binary(const struct symbolizer *symbolizer,
					      const struct target *target)
{
	return binary_table_find(symbolizer->arrivals, target) ?:
	       binary_table_find(symbolizer->binaries, target);
}

void symbolizer_frames(struct symbolizer *symbolizer, uint32_t id, uint64_t offset, GArray *frames)
{
	struct code_map *map = map_of(symbolizer, id);
	unsigned int first = frames->len;
	struct frame part;

	if (!map) {
		if (space_of(symbolizer, id))
			generated_frames(space_of(symbolizer, id), offset, frames);
		return;
	}
	code_map_frames(map, offset, frames);
	if (runtime_table_frame(symbolizer->runtimes, map, offset, &part)) {
		g_array_index(frames, struct frame, first).flags |= FRAME_INLINED;
		g_array_insert_val(frames, first, part);
	}
}

bool symbolizer_select(struct symbolizer *symbolizer, const struct target *target,
		       struct selector *selector, GError **err)
{
	return target_compiler_select(symbolizer->compiler, symbolizer->kernel, target, selector,
				      err);
}

static struct target *note_named(struct symbolizer *symbolizer, struct target *found)
{
	if (found)
		target_compiler_note_named(symbolizer->compiler, found);
	return found;
}

struct target *symbolizer_find(struct symbolizer *symbolizer, const char *spec, GError **err)
{
	const struct target_search search = {
		symbolizer->scope, symbolizer->open, symbolizer->spaces, symbolizer->runtimes,
		symbolizer->kernel
	};

	return note_named(symbolizer, target_search_find(&search, spec, err));
}

/* Whether the search is over: it was found, or refused. */
static bool search_spaces(struct symbolizer *symbolizer, const char *spec, struct target **found,
			  GError **err)
{
	GError *refusal = NULL;

	*found = generated_search(symbolizer->spaces, spec, true, &refusal);
	if (refusal)
		g_propagate_error(err, refusal);
	return *found || refusal;
}

struct target *symbolizer_find_fixed_line(struct symbolizer *symbolizer, const char *spec,
					  GError **err)
{
	struct target *found;

	return search_spaces(symbolizer, spec, &found, err) ?
	       found : code_search_line(symbolizer->scope, symbolizer->open, spec, err);
}

struct target *symbolizer_find_fixed_function(struct symbolizer *symbolizer, const char *spec,
					      GError **err)
{
	struct target *found;

	return search_spaces(symbolizer, spec, &found, err) ?
	       found : note_named(symbolizer, code_search_symbol(symbolizer->open, spec, err));
}

bool symbolizer_check_scope(struct symbolizer *symbolizer, GError **err)
{
	/* A runtime's code is yet to be generated. */
	for (unsigned int i = 0; i < symbolizer->open->len; i++) {
		struct code_map *map = symbolizer->open->pdata[i];

		if (runtime_generates_code(runtime_table_runtime(symbolizer->runtimes, map)) &&
		    scope_has_binary(symbolizer->scope, "", true))
			return true;
	}
	return scope_check(symbolizer->scope, symbolizer->open, err);
}
