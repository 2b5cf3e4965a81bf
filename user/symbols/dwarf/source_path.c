// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/source_path.h"

#include <glib.h>
#include <string.h>

/* libdw has already put the unit's directory before some names, even if it is relative. */
static bool is_complete(const char *directory, const char *name)
{
	return name[0] == '/' || !directory || !directory[0] ||
	       (g_str_has_prefix(name, directory) && name[strlen(directory)] == '/');
}

char *source_path_normalise(const char *directory, const char *name)
{
	g_autofree char *joined = is_complete(directory, name) ?
		g_strdup(name) : g_strconcat(directory, "/", name, NULL);
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	bool absolute = joined[0] == '/';
	GString *path = g_string_new(absolute ? "/" : "");
	char *rest;

	for (char *part = strtok_r(joined, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
		bool up = !strcmp(part, "..");

		if (up && kept->len && strcmp(kept->pdata[kept->len - 1], "..") != 0)
			g_ptr_array_remove_index(kept, kept->len - 1);
		else if (strcmp(part, ".") != 0 && !(up && absolute))
			g_ptr_array_add(kept, part);
	}
	for (unsigned int i = 0; i < kept->len; i++) {
		if (i)
			g_string_append_c(path, '/');
		g_string_append(path, kept->pdata[i]);
	}
	return g_string_free(path, false);
}

bool source_path_has_suffix(const char *path, const char *suffix)
{
	size_t start;

	if (!g_str_has_suffix(path, suffix))
		return false;
	start = strlen(path) - strlen(suffix);
	return !start || path[start - 1] == '/';
}
