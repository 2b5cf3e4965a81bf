// SPDX-License-Identifier: GPL-2.0
#include "symbols/intern.h"

#include <glib.h>

struct copy {
	size_t users;
	char text[];
};

/* GLib's counted strings are not safe across threads before 2.82. */
static GHashTable *texts;
static GMutex lock;

static struct copy *copy_of(void *text)
{
	return (struct copy *)((char *)text - offsetof(struct copy, text));
}

const char *intern_get(const char *text)
{
	char *known;

	g_mutex_lock(&lock);
	if (!texts)
		texts = g_hash_table_new(g_str_hash, g_str_equal);
	known = g_hash_table_lookup(texts, text);
	if (!known) {
		size_t size = strlen(text) + 1;
		struct copy *copy = g_malloc0(sizeof(*copy) + size);

		known = memcpy(copy->text, text, size);
		g_hash_table_add(texts, known);
	}
	copy_of(known)->users++;
	g_mutex_unlock(&lock);
	return known;
}

void intern_put(void *copy)
{
	g_mutex_lock(&lock);
	if (!--copy_of(copy)->users) {
		g_hash_table_remove(texts, copy);
		g_free(copy_of(copy));
	}
	g_mutex_unlock(&lock);
}

const char *intern_find(const char *text)
{
	const char *known;

	g_mutex_lock(&lock);
	known = texts ? g_hash_table_lookup(texts, text) : NULL;
	g_mutex_unlock(&lock);
	return known;
}
