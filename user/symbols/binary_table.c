// SPDX-License-Identifier: GPL-2.0
#include "symbols/binary_table.h"

#include "base/clock.h"

/* A program that is built, run and deleted in a loop keeps its count of arrivals meanwhile. */
#define MAX_ORPHANS 512

struct known_binary {
	struct binary binary;
	struct target *key;	/* holds the strings of @binary */
	GList orphan_link;
};

struct binary_table {
	GHashTable *known;	/* struct known_binary, by its key */
	bool by_target;
	GQueue orphans;		/* those that have no object left, the oldest first */
};

static void free_known(void *data)
{
	struct known_binary *known = data;

	g_free(known->key);
	g_free(known);
}

struct binary_table *binary_table_new(bool by_target)
{
	struct binary_table *table = g_new0(struct binary_table, 1);

	table->by_target = by_target;
	table->known = g_hash_table_new_full(target_hash, target_equal, NULL, free_known);
	return table;
}

void binary_table_free(struct binary_table *table)
{
	g_hash_table_unref(table->known);
	g_free(table);
}

static struct target key_of(const struct binary_table *table, const struct target *target)
{
	if (table->by_target)
		return *target;
	return (struct target){
		.object = target->object,
		.build_id = target->build_id,
		.checksum = target->checksum,
	};
}

static struct known_binary *lookup(const struct binary_table *table, const struct target *target)
{
	struct target key = key_of(table, target);

	return g_hash_table_lookup(table->known, &key);
}

const struct binary *binary_table_find(const struct binary_table *table,
				       const struct target *target)
{
	struct known_binary *known = lookup(table, target);

	return known ? &known->binary : NULL;
}

static struct known_binary *add(struct binary_table *table, const struct target *target)
{
	struct known_binary *known = g_new0(struct known_binary, 1);
	struct target key = key_of(table, target);

	known->key = target_copy(&key);
	known->binary.path = table->by_target ? known->key->name : known->key->object;
	known->binary.build_id = known->key->build_id;
	known->binary.checksum = known->key->checksum;
	known->orphan_link.data = known;
	g_hash_table_insert(table->known, known->key, known);
	return known;
}

const struct binary *binary_table_join(struct binary_table *table, const struct target *target)
{
	struct known_binary *known = lookup(table, target) ?: add(table, target);

	if (known->binary.arrivals && !known->binary.objects)
		g_queue_unlink(&table->orphans, &known->orphan_link);
	known->binary.objects++;
	known->binary.arrivals++;
	known->binary.arrived_at = clock_read(CLOCK_MONOTONIC);
	return &known->binary;
}

void binary_table_leave(struct binary_table *table, const struct binary *binary)
{
	struct known_binary *known = (struct known_binary *)binary;

	if (--known->binary.objects)
		return;
	g_queue_push_tail_link(&table->orphans, &known->orphan_link);
	if (table->orphans.length <= MAX_ORPHANS)
		return;
	known = g_queue_pop_head_link(&table->orphans)->data;
	g_hash_table_remove(table->known, known->key);
}
