// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/line_spec.h"

#include <string.h>

#include "base/error.h"
#include "symbols/dwarf/source_path.h"
#include "symbols/nearest.h"

static char *parse(const char *spec, unsigned int *line, GError **err)
{
	const char *colon = strrchr(spec, ':');
	g_autofree char *file = NULL;
	guint64 number;

	if (!colon || colon == spec ||
	    !g_ascii_string_to_unsigned(colon + 1, 10, 1, INT_MAX, &number, NULL)) {
		error_set(err, ERROR_USAGE,
			  "'%s' is not FILE:LINE. Give a file and a line from 1, as in main.c:42.",
			  spec);
		return NULL;
	}
	*line = (unsigned int)number;
	file = g_strndup(spec, (size_t)(colon - spec));
	return source_path_normalise(NULL, file);
}

/* Each file once. */
static GPtrArray *list_files(const GPtrArray *indexes, struct scope *scope)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *all = g_ptr_array_new();

	for (unsigned int i = 0; i < indexes->len; i++) {
		const GPtrArray *files = line_index_files(indexes->pdata[i]);

		for (unsigned int j = 0; j < files->len; j++) {
			if ((!scope || scope_has_source(scope, files->pdata[j])) &&
			    g_hash_table_add(seen, files->pdata[j]))
				g_ptr_array_add(all, files->pdata[j]);
		}
	}
	return all;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static void refuse_file(const GPtrArray *files, const char *suffix, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < files->len; i++)
		nearest_offer(&nearest, files->pdata[i],
			      nearest_distance(base_name(suffix), base_name(files->pdata[i])));
	list = nearest_finish(&nearest);
	error_set(err, ERROR_NOT_FOUND, "No source file with code matches '%s'. %s%s", suffix,
		  files->len ? "The nearest are:" : "Build the program with -g.", list);
}

static const char *find_file(const GPtrArray *files, const char *suffix, GError **err)
{
	g_autoptr(GString) list = g_string_new(NULL);
	const char *match = NULL;
	unsigned int count = 0;

	for (unsigned int i = 0; i < files->len; i++) {
		const char *file = files->pdata[i];

		/* A relative path may be the suffix of another, and must still be nameable. */
		if (!strcmp(file, suffix))
			return file;
		if (!source_path_has_suffix(file, suffix))
			continue;
		g_string_append_printf(list, "\n  %s", file);
		match = file;
		count++;
	}
	if (count == 1)
		return match;
	if (count)
		error_set(err, ERROR_USAGE, "'%s' matches %u files. Give more of the path:%s",
			  suffix, count, list->str);
	else
		refuse_file(files, suffix, err);
	return NULL;
}

static bool check_line(const GPtrArray *indexes, const struct location *location,
		       const char *suffix, enum line_use use, GError **err)
{
	g_autoptr(GArray) lines = g_array_new(false, false, sizeof(unsigned int));
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < indexes->len; i++)
		line_index_lines(indexes->pdata[i], location->file, use, lines);
	for (unsigned int i = 0; i < lines->len; i++) {
		if (g_array_index(lines, unsigned int, i) == location->line)
			return true;
	}
	for (unsigned int i = 0; i < lines->len; i++) {
		unsigned int line = g_array_index(lines, unsigned int, i);
		g_autofree char *spec = g_strdup_printf("%s:%u", suffix, line);

		nearest_offer(&nearest, spec,
			      MAX(line, location->line) - MIN(line, location->line));
	}
	list = nearest_finish(&nearest);
	return error_set(err, ERROR_NOT_FOUND, "%s:%u has no %s. %s%s", location->file,
			 location->line, use == LINE_TO_PROBE ? "statement to count" : "code",
			 lines->len ? "The nearest lines that do are:" : "Choose another file.",
			 list);
}

bool line_spec_has_code(struct line_index *index, const struct location *location)
{
	g_autoptr(GPtrArray) indexes = g_ptr_array_new();

	g_ptr_array_add(indexes, index);
	return check_line(indexes, location, location->file, LINE_TO_SPEED_UP, NULL);
}

bool line_spec_resolve(const char *spec, const GPtrArray *indexes, struct scope *scope,
		       enum line_use use, struct location *found, GError **err)
{
	g_autofree char *suffix = parse(spec, &found->line, err);
	g_autoptr(GPtrArray) files = NULL;

	if (!suffix)
		return false;
	files = list_files(indexes, scope);
	found->file = find_file(files, suffix, err);
	return found->file && check_line(indexes, found, suffix, use, err);
}
