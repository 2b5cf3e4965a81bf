// SPDX-License-Identifier: GPL-2.0
/* A symbolizer's binaries and their locations, which outlast the objects that they were met in. */
#include "base/clock.h"
#include "symbols/intern.h"
#include "symbols/symbolizer_item.h"

/* A program that is built, run and deleted in a loop keeps its locations meanwhile. */
#define MAX_ORPHANS 512

struct known_target {
	struct target target;
	const struct binary *binary;
};

static void free_location(void *data)
{
	struct target *target = data;

	intern_put((void *)target->name);
	g_free(target);
}

const struct binary *symbolizer_binary(const struct target *target)
{
	return ((const struct known_target *)target)->binary;
}

void known_binary_free(void *data)
{
	struct known_binary *known = data;

	g_hash_table_unref(known->locations);
	g_free(known->key);
	g_free(known);
}

/* Takes over @key, which is the fingerprint, a space and the path. */
static struct known_binary *known_binary_new(char *key, const struct object *object)
{
	struct known_binary *known = g_malloc0(sizeof(*known) + strlen(key) + 1);
	char *space = strchr(memcpy(known->names, key, strlen(key)), ' ');

	*space = '\0';
	known->binary.path = space + 1;
	if (object_build_id(object))
		known->binary.build_id = known->names;
	else
		known->binary.checksum = known->names;
	known->key = key;
	known->orphan_link.data = known;
	known->locations = g_hash_table_new_full(target_hash, target_equal, free_location, NULL);
	return known;
}

struct known_binary *item_binary(struct symbolizer *symbolizer, struct item *item)
{
	struct object *object = item->object;
	g_autofree char *key = NULL;
	struct known_binary *known;

	if (item->binary)
		return item->binary;
	key = g_strjoin(" ", object_build_id(object) ?: object_checksum(object),
			object_path(object), NULL);
	known = g_hash_table_lookup(symbolizer->binaries, key);
	if (!known) {
		known = known_binary_new(g_steal_pointer(&key), object);
		g_hash_table_insert(symbolizer->binaries, known->key, known);
	}
	if (known->is_queued)
		g_queue_unlink(&symbolizer->orphans, &known->orphan_link);
	known->is_queued = false;
	known->objects++;
	known->binary.arrivals++;
	known->binary.arrived_at = clock_read(CLOCK_MONOTONIC);
	item->binary = known;
	return known;
}

const struct target *item_target(struct symbolizer *symbolizer, struct item *item,
				 struct location key)
{
	struct known_binary *known = item_binary(symbolizer, item);
	const struct binary *binary = &known->binary;
	struct known_target fresh = {
		{ key.line ? TARGET_LINE : TARGET_FUNCTION, key.line, key.file, binary->path,
		  binary->build_id, binary->checksum },
		binary,
	};
	struct target *target = g_hash_table_lookup(known->locations, &fresh.target);

	if (!target) {
		fresh.target.name = intern_get(key.file);
		target = g_memdup2(&fresh, sizeof(fresh));
		g_hash_table_add(known->locations, target);
	}
	return target;
}

GList *item_leave_binary(struct symbolizer *symbolizer, struct item *item)
{
	struct known_binary *known = g_steal_pointer(&item->binary);

	if (!known || --known->objects)
		return NULL;
	g_queue_push_tail_link(&symbolizer->orphans, &known->orphan_link);
	known->is_queued = true;
	return g_hash_table_get_keys(known->locations);
}

void symbolizer_prune(struct symbolizer *symbolizer,
		      bool (*give_up)(const struct target *location, void *data), void *data)
{
	while (symbolizer->orphans.length > MAX_ORPHANS) {
		struct known_binary *known = g_queue_pop_head_link(&symbolizer->orphans)->data;
		GHashTableIter locations;
		void *location;

		known->is_queued = false;
		g_hash_table_iter_init(&locations, known->locations);
		while (g_hash_table_iter_next(&locations, &location, NULL))
			if (give_up(location, data))
				g_hash_table_iter_remove(&locations);
		if (!g_hash_table_size(known->locations))
			g_hash_table_remove(symbolizer->binaries, known->key);
	}
}
