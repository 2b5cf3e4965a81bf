// SPDX-License-Identifier: GPL-2.0
#include "symbols/scope_check.h"

#include "base/error.h"
#include "symbols/code_map.h"
#include "symbols/nearest.h"

GPtrArray *scope_line_indexes(const GPtrArray *maps, const char *lib)
{
	GPtrArray *indexes = g_ptr_array_new();

	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];

		if (code_map_in_scope(map) && code_map_is_named(map, lib) &&
		    code_map_lines(map, NULL))
			g_ptr_array_add(indexes, code_map_lines(map, NULL));
	}
	return indexes;
}

/* No object in scope has lines: either there is none, or the first one can tell why. */
static bool refuse_binaries(const GPtrArray *maps, GError **err)
{
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];
		g_autoptr(GError) cause = NULL;

		if (code_map_in_scope(map) && !code_map_lines(map, &cause))
			return error_set(err, cause->code,
					 "%s\nIf the work is done in a library, add: --binary-scope PATTERN",
					 cause->message);
	}
	for (unsigned int i = 0; i < maps->len; i++)
		nearest_offer(&examples, code_map_path(maps->pdata[i]), i);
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

bool scope_check_lines(struct scope *scope, const GPtrArray *maps, GError **err)
{
	g_autoptr(GPtrArray) indexes = scope_line_indexes(maps, NULL);

	if (!indexes->len)
		return refuse_binaries(maps, err);
	return check_sources(scope, indexes, err);
}

bool scope_check_functions(const GPtrArray *maps, GError **err)
{
	struct code_map *example = NULL;

	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];

		if (!code_map_in_scope(map))
			continue;
		if (code_map_functions(map)->parts->len)
			return true;
		example = map;
	}
	if (!example)
		return refuse_binaries(maps, err);
	return error_set(err, ERROR_NOT_FOUND,
			 "%s has no functions to profile. Don't strip it.\nIf the work is done in a library, add: --binary-scope PATTERN",
			 code_map_path(example));
}

bool scope_check(struct scope *scope, const GPtrArray *maps, GError **err)
{
	bool by_function = false, by_line = false;

	for (unsigned int i = 0; i < maps->len; i++) {
		struct code_map *map = maps->pdata[i];

		if (code_map_is_by_function(map))
			by_function |= code_map_functions(map)->parts->len > 0;
		else
			by_line |= code_map_in_scope(map);
	}
	if (scope_granularity(scope) == GRANULARITY_FUNCTION)
		return scope_check_functions(maps, err);
	/* Functions elsewhere must not hide a source scope that matches nothing. */
	return (by_function && !by_line) || scope_check_lines(scope, maps, err);
}
