// SPDX-License-Identifier: GPL-2.0
/* Finding in a symbolizer what the user named, or saying why it is not there. */
#include "base/error.h"
#include "symbols/dwarf/line_spec.h"
#include "symbols/elf/function_spec.h"
#include "symbols/nearest.h"
#include "symbols/spec.h"
#include "symbols/symbolizer_item.h"

/* @lib may be NULL, for any. */
static struct line_index *lines_named(const struct item *item, const char *lib)
{
	return !lib || object_is_named(item->object, lib) ? item_lines(item) : NULL;
}

static GPtrArray *indexes_in_scope(const struct symbolizer *symbolizer, const char *lib)
{
	GPtrArray *indexes = g_ptr_array_new();

	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		struct line_index *index = lines_named(item_at(symbolizer, i), lib);

		if (index)
			g_ptr_array_add(indexes, index);
	}
	return indexes;
}

/* No object in scope has lines: either there is none, or the first one can tell why. */
static bool refuse_binaries(const struct symbolizer *symbolizer, GError **err)
{
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		const struct item *item = item_at(symbolizer, i);
		g_autoptr(GError) cause = NULL;

		if (item->in_scope && !object_lines(item->object, &cause))
			return error_set(err, cause->code,
					 "%s\nIf the work is done in a library, add: --binary-scope PATTERN",
					 cause->message);
	}
	for (unsigned int i = 0; i < symbolizer->items->len; i++)
		nearest_offer(&examples, object_path(item_at(symbolizer, i)->object), i);
	list = nearest_finish(&examples);
	return error_set(err, ERROR_NOT_FOUND,
			 "No binary is in scope. Give --binary-scope MAIN, or a pattern for a whole path (%% matches anything), such as:%s",
			 list);
}

static bool check_sources(struct scope *scope, const GPtrArray *indexes, GError **err)
{
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;
	bool found = false;

	for (unsigned int i = 0; i < indexes->len && !found; i++) {
		const GPtrArray *files = line_index_files(indexes->pdata[i]);

		for (unsigned int j = 0; j < files->len && !found; j++) {
			found = scope_has_source(scope, files->pdata[j]);
			nearest_offer(&examples, files->pdata[j], j);
		}
	}
	list = nearest_finish(&examples);
	if (found)
		return true;
	return error_set(err, ERROR_NOT_FOUND,
			 "No source file is in scope. Give --source-scope a pattern for a whole path (%% matches anything), such as:%s",
			 list);
}

static bool check_lines(struct symbolizer *symbolizer, GError **err)
{
	g_autoptr(GPtrArray) indexes = indexes_in_scope(symbolizer, NULL);

	if (!indexes->len)
		return refuse_binaries(symbolizer, err);
	return check_sources(symbolizer->scope, indexes, err);
}

static bool check_functions(const struct symbolizer *symbolizer, GError **err)
{
	const struct item *example = NULL;

	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		struct item *item = item_at(symbolizer, i);

		if (!item->in_scope)
			continue;
		if (item_functions(item)->parts->len)
			return true;
		example = item;
	}
	if (!example)
		return refuse_binaries(symbolizer, err);
	return error_set(err, ERROR_NOT_FOUND,
			 "%s has no functions to profile. Don't strip it.\nIf the work is done in a library, add: --binary-scope PATTERN",
			 object_path(example->object));
}

bool symbolizer_check_scope(struct symbolizer *symbolizer, GError **err)
{
	bool by_function = false, by_line = false;

	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		struct item *item = item_at(symbolizer, i);
		const struct function_index *functions = item_profiled_functions(symbolizer, item);

		by_function |= functions && functions->parts->len;
		by_line |= !functions && item->in_scope;
	}
	if (symbolizer->granularity == GRANULARITY_FUNCTION)
		return check_functions(symbolizer, err);
	/* Functions elsewhere must not hide a source scope that matches nothing. */
	return (by_function && !by_line) || check_lines(symbolizer, err);
}

/* If @spec would be found with wider scopes, that replaces the suggestions in *@err. */
static void blame_scope(const struct symbolizer *symbolizer, const char *lib, const char *spec,
			GError **err)
{
	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		const struct item *item = item_at(symbolizer, i);
		bool is_named = !lib || object_is_named(item->object, lib);
		struct line_index *index = is_named ? object_lines(item->object, NULL) : NULL;
		g_autoptr(GPtrArray) indexes = g_ptr_array_new();
		struct location found;

		if (index)
			g_ptr_array_add(indexes, index);
		if (!line_spec_resolve(spec, indexes, NULL, LINE_TO_SPEED_UP, &found, NULL))
			continue;
		g_clear_error(err);
		error_set(err, ERROR_NOT_FOUND, "%s:%u is out of scope. Add --%s-scope '%s'.",
			  found.file, found.line, item->in_scope ? "source" : "binary",
			  item->in_scope ? found.file : object_path(item->object));
		return;
	}
}

/* The only one of @matches (struct location), which are in different binaries. */
static const struct target *only_match(GHashTable *matches, const char *spec, GError **err)
{
	g_autoptr(GList) all = g_hash_table_get_keys(matches);
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;

	if (all && !all->next)
		return all->data;
	for (const GList *match = all; match; match = match->next) {
		const struct binary *binary = symbolizer_binary(match->data);
		g_autofree char *text = g_strdup_printf("%s (%s %s)", binary->path,
							binary->build_id ? "build ID" : "checksum",
							binary->build_id ?: binary->checksum);

		nearest_offer(&examples, text, 0);
	}
	list = nearest_finish(&examples);
	error_set(err, ERROR_USAGE,
		  "'%s' is in %u binaries. Choose one with --binary-scope, or put its path or build ID and a colon in front:%s",
		  spec, g_hash_table_size(matches), list);
	return NULL;
}

const struct target *symbolizer_find_line(struct symbolizer *symbolizer, const char *spec,
					  GError **err)
{
	g_autofree char *lib = NULL;
	g_autofree char *bare = spec_form(spec) == SPEC_LINE ? spec_without_lib(spec, &lib) :
							       g_strdup(spec);
	g_autoptr(GPtrArray) indexes = indexes_in_scope(symbolizer, lib);
	g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);
	struct scope *scope = symbolizer->scope;
	struct location found = { 0 };
	GError *refusal = NULL;

	if (lib && !indexes->len)
		error_set(&refusal, ERROR_NOT_FOUND,
			  "No binary in scope with lines is named '%s'. Give its path, or leave it out.",
			  lib);
	if (refusal || !check_lines(symbolizer, &refusal) ||
	    !line_spec_resolve(bare, indexes, scope, LINE_TO_SPEED_UP, &found, &refusal)) {
		if (!found.file && g_error_matches(refusal, error_domain(), ERROR_NOT_FOUND))
			blame_scope(symbolizer, lib, bare, &refusal);
		g_propagate_error(err, refusal);
		return NULL;
	}
	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		struct item *item = item_at(symbolizer, i);
		struct line_index *index = lines_named(item, lib);

		if (index && line_spec_has_code(index, &found))
			g_hash_table_add(matches, (void *)item_target(symbolizer, item, found));
	}
	return only_match(matches, spec, err);
}

static void blame_binary_scope(const struct symbolizer *symbolizer, const char *spec, GError **err)
{
	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		struct item *item = item_at(symbolizer, i);

		if (item->in_scope || !function_spec_gives(spec, item_functions(item), NULL))
			continue;
		g_clear_error(err);
		error_set(err, ERROR_NOT_FOUND, "'%s' is out of scope. Add --binary-scope '%s'.",
			  spec, object_path(item->object));
		return;
	}
}

const struct target *symbolizer_find_function(struct symbolizer *symbolizer, const char *spec,
					      GError **err)
{
	g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) indexes = g_ptr_array_new();
	struct location found = { 0 };
	GError *refusal = NULL;

	for (unsigned int i = 0; i < symbolizer->items->len; i++) {
		struct item *item = item_at(symbolizer, i);

		if (item->in_scope)
			g_ptr_array_add(indexes, item_functions(item));
	}
	if (check_functions(symbolizer, &refusal))
		found.file = function_spec_resolve(spec, indexes, &refusal);
	for (unsigned int i = 0; found.file && i < symbolizer->items->len; i++) {
		struct item *item = item_at(symbolizer, i);

		if (item->in_scope && function_spec_gives(spec, item->functions, found.file))
			g_hash_table_add(matches, (void *)item_target(symbolizer, item, found));
	}
	if (found.file)
		return only_match(matches, spec, err);
	if (g_error_matches(refusal, error_domain(), ERROR_NOT_FOUND))
		blame_binary_scope(symbolizer, spec, &refusal);
	g_propagate_error(err, refusal);
	return NULL;
}
