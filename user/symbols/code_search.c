// SPDX-License-Identifier: GPL-2.0
#include "symbols/code_search.h"

#include "base/error.h"
#include "symbols/code_map.h"
#include "symbols/dwarf/line_spec.h"
#include "symbols/elf/function_spec.h"
#include "symbols/nearest.h"
#include "symbols/scope_check.h"
#include "symbols/spec.h"

/* Some objects, and the functions of each. */
struct candidates {
	GPtrArray *maps;
	GArray *names;		/* struct function_names */
};

static GHashTable *new_matches(void)
{
	return g_hash_table_new_full(target_hash, target_equal, g_free, NULL);
}

static void add_match(GHashTable *matches, struct target target)
{
	g_hash_table_add(matches, target_copy(&target));
}

/* The only one of @matches, which are in different binaries. */
static struct target *only_match(GHashTable *matches, const char *spec, GError **err)
{
	g_autoptr(GList) all = g_hash_table_get_keys(matches);
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;

	if (all && !all->next)
		return target_copy(all->data);
	for (const GList *next = all; next; next = next->next) {
		const struct target *match = next->data;
		g_autofree char *text =
			g_strdup_printf("%s (%s %s)", match->object,
					match->build_id ? "build ID" : "checksum",
					match->build_id ?: match->checksum ?: "unknown");

		nearest_offer(&examples, text, 0);
	}
	list = nearest_finish(&examples);
	error_set(err, ERROR_USAGE,
		  "'%s' is in %u binaries. Choose one with --binary-scope, or put its path or build ID and a colon in front:%s",
		  spec, g_hash_table_size(matches), list);
	return NULL;
}

/* If @spec would be found with wider scopes, that replaces the suggestions in *@err. */
static void blame_scope(const GPtrArray *maps, const char *lib, const char *spec, GError **err)
{
	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];
		g_autoptr(GPtrArray) indexes = g_ptr_array_new();
		bool in_scope = code_map_in_scope(map);
		struct location found;

		if (code_map_is_named(map, lib) && code_map_lines(map, NULL))
			g_ptr_array_add(indexes, code_map_lines(map, NULL));
		if (!line_spec_resolve(spec, indexes, NULL, LINE_TO_SPEED_UP, &found, NULL))
			continue;
		g_clear_error(err);
		error_set(err, ERROR_NOT_FOUND, "%s:%u is out of scope. Add --%s-scope '%s'.",
			  found.file, found.line, in_scope ? "source" : "binary",
			  in_scope ? found.file : code_map_path(map));
		return;
	}
}

struct target *code_search_line(struct scope *scope, const GPtrArray *maps, const char *spec,
				GError **err)
{
	g_autofree char *lib = NULL;
	g_autofree char *bare = spec_form(spec) == SPEC_LINE ? spec_without_lib(spec, &lib) :
							       g_strdup(spec);
	g_autoptr(GPtrArray) indexes = scope_line_indexes(maps, lib);
	g_autoptr(GHashTable) matches = new_matches();
	struct location found = { 0 };
	GError *refusal = NULL;

	if (lib && !indexes->len)
		error_set(&refusal, ERROR_NOT_FOUND,
			  "No binary in scope with lines is named '%s'. Give its path, or leave it out.",
			  lib);
	if (refusal || !scope_check_lines(scope, maps, &refusal) ||
	    !line_spec_resolve(bare, indexes, scope, LINE_TO_SPEED_UP, &found, &refusal)) {
		if (!found.file && g_error_matches(refusal, error_domain(), ERROR_NOT_FOUND))
			blame_scope(maps, lib, bare, &refusal);
		g_propagate_error(err, refusal);
		return NULL;
	}
	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];

		if (code_map_in_scope(map) && code_map_is_named(map, lib) &&
		    code_map_lines(map, NULL) &&
		    line_spec_has_code(code_map_lines(map, NULL), &found))
			add_match(matches,
				  code_map_target(map, TARGET_LINE, found.file, found.line));
	}
	return only_match(matches, spec, err);
}

static void clear_names(void *data)
{
	g_clear_pointer(&((struct function_names *)data)->inlined, g_hash_table_unref);
}

static struct candidates candidates_new(void)
{
	struct candidates candidates = {
		g_ptr_array_new(), g_array_new(false, false, sizeof(struct function_names))
	};

	g_array_set_clear_func(candidates.names, clear_names);
	return candidates;
}

static void candidates_clear(struct candidates *candidates)
{
	g_array_unref(candidates->names);
	g_ptr_array_unref(candidates->maps);
}

/* Adds those of @maps that are in scope, or else those that are not. */
static void candidates_add(struct candidates *candidates, const GPtrArray *maps, bool in_scope,
			   bool with_inlined)
{
	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];
		struct function_names names = { 0 };

		if (code_map_in_scope(map) != in_scope)
			continue;
		names.index = code_map_functions(map);
		if (with_inlined && code_map_frame_index(map))
			names.inlined = frame_index_inlined(code_map_frame_index(map));
		g_ptr_array_add(candidates->maps, map);
		g_array_append_val(candidates->names, names);
	}
}

/* If no candidate has @spec, *@err is not set. */
static struct target *choose(const struct candidates *candidates, const char *spec, GError **err)
{
	const char *label = function_spec_resolve(spec, candidates->names, err);
	const struct function_names *names = (void *)candidates->names->data;
	g_autoptr(GHashTable) matches = new_matches();

	if (!label)
		return NULL;
	for (unsigned int i = 0; i < candidates->maps->len; i++) {
		if (function_spec_gives(spec, &names[i], label))
			add_match(matches, code_map_target(candidates->maps->pdata[i],
							   TARGET_FUNCTION, label, 0));
	}
	return only_match(matches, spec, err);
}

static void blame_binary_scope(const GPtrArray *maps, const char *spec, GError **err)
{
	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];
		struct function_names names = { .index = code_map_functions(map) };

		if (code_map_in_scope(map) || !function_spec_gives(spec, &names, NULL))
			continue;
		g_clear_error(err);
		error_set(err, ERROR_NOT_FOUND, "'%s' is out of scope. Add --binary-scope '%s'.",
			  spec, code_map_path(map));
		return;
	}
}

struct target *code_search_symbol(const GPtrArray *maps, const char *spec, GError **err)
{
	struct candidates candidates = candidates_new();
	struct target *found = NULL;
	GError *refusal = NULL;

	candidates_add(&candidates, maps, true, false);
	if (scope_check_functions(maps, &refusal))
		found = choose(&candidates, spec, &refusal);
	if (!found && !refusal && function_spec_check_direct(spec, candidates.names, &refusal)) {
		g_autofree char *list = function_spec_nearest(spec, candidates.names);

		error_set(&refusal, ERROR_NOT_FOUND,
			  "No function in scope is named '%s'. If it was inlined, name its caller. The nearest are:%s",
			  spec, list);
	}
	if (g_error_matches(refusal, error_domain(), ERROR_NOT_FOUND))
		blame_binary_scope(maps, spec, &refusal);
	if (refusal)
		g_propagate_error(err, refusal);
	candidates_clear(&candidates);
	return found;
}

struct target *code_search_function(const GPtrArray *maps, const char *spec, GError **err)
{
	struct candidates candidates = candidates_new();
	GError *refusal = NULL;
	struct target *found;

	candidates_add(&candidates, maps, true, true);
	found = choose(&candidates, spec, &refusal);
	if (!found && !refusal) {
		candidates_add(&candidates, maps, false, false);
		/* The dynamic linker's private strlen must not stand in for the C library's. */
		if (function_spec_check_direct(spec, candidates.names, &refusal))
			found = choose(&candidates, spec, &refusal);
	}
	if (!found && !refusal) {
		g_autofree char *list = function_spec_nearest(spec, candidates.names);

		error_set(&refusal, ERROR_NOT_FOUND, "No function is named '%s'. %s%s", spec,
			  list[0] ? "The nearest are:" : "Don't strip the program.", list);
	}
	if (refusal)
		g_propagate_error(err, refusal);
	candidates_clear(&candidates);
	return found;
}
