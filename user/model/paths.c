// SPDX-License-Identifier: GPL-2.0
#include "model/paths.h"

#include <glib.h>
#include <stddef.h>
#include <string.h>

#define KEY_BYTES offsetof(struct path_count, ns)

struct paths {
	GArray *all;
	GArray *counts;
	/* These give one more than a number. */
	GHashTable *numbers[NR_PATH_KINDS];
	GHashTable *count_numbers;
};

static unsigned int hash_count(const void *key)
{
	const struct path_count *count = key;

	return ((count->path * 65599 + count->waiter) * 65599 + count->releaser) * 65599 +
	       count->node;
}

static int same_count(const void *a, const void *b)
{
	return !memcmp(a, b, KEY_BYTES);
}

struct paths *paths_new(void)
{
	struct paths *paths = g_new(struct paths, 1);

	paths->all = g_array_new(FALSE, FALSE, sizeof(struct path));
	paths->counts = g_array_new(FALSE, FALSE, sizeof(struct path_count));
	for (enum path_kind kind = 0; kind < NR_PATH_KINDS; kind++)
		paths->numbers[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	paths->count_numbers = g_hash_table_new_full(hash_count, same_count, g_free, NULL);
	return paths;
}

void paths_free(struct paths *paths)
{
	g_hash_table_unref(paths->count_numbers);
	for (enum path_kind kind = 0; kind < NR_PATH_KINDS; kind++)
		g_hash_table_unref(paths->numbers[kind]);
	g_array_unref(paths->counts);
	g_array_unref(paths->all);
	g_free(paths);
}

uint32_t paths_add(struct paths *paths, struct path path)
{
	uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(paths->numbers[path.kind], path.point));
	char *name;

	if (known)
		return known - 1;
	name = g_strdup(path.point);
	path.point = name;
	g_array_append_val(paths->all, path);
	g_hash_table_insert(paths->numbers[path.kind], name, GUINT_TO_POINTER(paths->all->len));
	return paths->all->len - 1;
}

void paths_add_count(struct paths *paths, struct path_count count)
{
	uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(paths->count_numbers, &count));

	if (known) {
		g_array_index(paths->counts, struct path_count, known - 1).ns += count.ns;
		return;
	}
	g_array_append_val(paths->counts, count);
	g_hash_table_insert(paths->count_numbers, g_memdup2(&count, KEY_BYTES),
			    GUINT_TO_POINTER(paths->counts->len));
}

uint32_t paths_size(const struct paths *paths)
{
	return paths->all->len;
}

struct path paths_at(const struct paths *paths, uint32_t number)
{
	return g_array_index(paths->all, struct path, number);
}

const struct path_count *paths_counts(const struct paths *paths)
{
	return (const void *)paths->counts->data;
}

uint32_t paths_nr_counts(const struct paths *paths)
{
	return paths->counts->len;
}
