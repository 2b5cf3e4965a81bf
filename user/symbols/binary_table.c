// SPDX-License-Identifier: GPL-2.0
#include "symbols/binary_table.h"

#include "base/clock.h"

/* A program that is built, run and deleted in a loop keeps its count of arrivals meanwhile. */
#define MAX_ORPHANS 512

struct known_binary {
	struct binary binary;
	struct target *key;	/* holds the strings of @binary */
	GHashTable *held;
	unsigned int objects;
	GList orphan_link;
	bool is_queued;
};

struct held_target {
	struct target target;
	const struct binary *binary;
};

struct binary_table {
	GHashTable *known;	/* struct known_binary, by its key */
	GQueue orphans;		/* those that have no object left, the oldest first */
};

static void free_known(void *data)
{
	struct known_binary *known = data;

	g_hash_table_unref(known->held);
	g_free(known->key);
	g_free(known);
}

struct binary_table *binary_table_new(void)
{
	struct binary_table *table = g_new0(struct binary_table, 1);

	table->known = g_hash_table_new_full(target_hash, target_equal, NULL, free_known);
	return table;
}

void binary_table_free(struct binary_table *table)
{
	g_hash_table_unref(table->known);
	g_free(table);
}

static struct target key_of(const struct target *target)
{
	return (struct target){
		.object = target->object,
		.build_id = target->build_id,
		.checksum = target->checksum,
	};
}

static struct known_binary *lookup(const struct binary_table *table, const struct target *target)
{
	struct target key = key_of(target);

	return g_hash_table_lookup(table->known, &key);
}

const struct binary *binary_table_find(const struct binary_table *table,
				       const struct target *target)
{
	struct known_binary *known = lookup(table, target);

	return known ? &known->binary : NULL;
}

static void free_held(void *data)
{
	g_free((void *)((struct target *)data)->name);
	g_free(data);
}

static struct known_binary *add(struct binary_table *table, const struct target *target)
{
	struct known_binary *known = g_new0(struct known_binary, 1);
	struct target key = key_of(target);

	known->key = target_copy(&key);
	known->binary.path = known->key->object;
	known->binary.build_id = known->key->build_id;
	known->binary.checksum = known->key->checksum;
	known->orphan_link.data = known;
	known->held = g_hash_table_new_full(target_hash, target_equal, free_held, NULL);
	g_hash_table_insert(table->known, known->key, known);
	return known;
}

const struct binary *binary_table_join(struct binary_table *table, const struct target *target)
{
	struct known_binary *known = lookup(table, target) ?: add(table, target);

	if (known->is_queued)
		g_queue_unlink(&table->orphans, &known->orphan_link);
	known->is_queued = false;
	known->objects++;
	known->binary.arrivals++;
	known->binary.arrived_at = clock_read(CLOCK_MONOTONIC);
	return &known->binary;
}

void binary_table_leave(struct binary_table *table, const struct binary *binary)
{
	struct known_binary *known = (struct known_binary *)binary;

	if (--known->objects)
		return;
	g_queue_push_tail_link(&table->orphans, &known->orphan_link);
	known->is_queued = true;
	if (table->orphans.length <= MAX_ORPHANS)
		return;
	known = g_queue_peek_head(&table->orphans);
	if (g_hash_table_size(known->held))
		return;
	g_queue_pop_head_link(&table->orphans);
	g_hash_table_remove(table->known, known->key);
}

const struct target *binary_table_hold(struct binary_table *table, const struct target *target)
{
	struct known_binary *known = lookup(table, target);
	struct held_target *held = g_hash_table_lookup(known->held, target);

	if (!held) {
		held = g_new(struct held_target, 1);
		*held = (struct held_target){ *known->key, &known->binary };
		held->target.kind = target->kind;
		held->target.line = target->line;
		held->target.name = g_strdup(target->name);
		g_hash_table_add(known->held, held);
	}
	return &held->target;
}

GList *binary_table_held_by_last(const struct binary *binary)
{
	const struct known_binary *known = (const struct known_binary *)binary;

	return known && known->objects == 1 ? g_hash_table_get_keys(known->held) : NULL;
}

const struct binary *binary_table_holder(const struct target *held)
{
	return ((const struct held_target *)held)->binary;
}

void binary_table_prune(struct binary_table *table,
			bool (*give_up)(const struct target *held, void *data), void *data)
{
	while (table->orphans.length > MAX_ORPHANS) {
		struct known_binary *known = g_queue_pop_head_link(&table->orphans)->data;
		GHashTableIter all;
		void *held;

		known->is_queued = false;
		g_hash_table_iter_init(&all, known->held);
		while (g_hash_table_iter_next(&all, &held, NULL))
			if (give_up(held, data))
				g_hash_table_iter_remove(&all);
		if (!g_hash_table_size(known->held))
			g_hash_table_remove(table->known, known->key);
	}
}
