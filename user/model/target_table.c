// SPDX-License-Identifier: GPL-2.0

#include "model/target_table.h"

struct target_table {
	GPtrArray *targets;
	GStringChunk *strings;	/* many targets share a file and a binary */
	GHashTable *numbers;	/* each one more than the number */
};

struct target_table *target_table_new(void)
{
	struct target_table *table = g_new(struct target_table, 1);

	table->targets = g_ptr_array_new_with_free_func(g_free);
	table->strings = g_string_chunk_new(PATH_MAX);
	table->numbers = g_hash_table_new(target_hash, target_equal);
	return table;
}

void target_table_free(struct target_table *table)
{
	g_hash_table_unref(table->numbers);
	g_ptr_array_unref(table->targets);
	g_string_chunk_free(table->strings);
	g_free(table);
}

uint32_t target_table_find(const struct target_table *table, const struct target *target)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, target)) - 1;
}

static const char *intern(struct target_table *table, const char *text)
{
	return text ? g_string_chunk_insert_const(table->strings, text) : NULL;
}

uint32_t target_table_add(struct target_table *table, const struct target *target)
{
	uint32_t number = target_table_find(table, target);
	struct target *copy;

	if (number != NO_TARGET)
		return number;
	copy = g_memdup2(target, sizeof(*target));
	copy->name = intern(table, target->name);
	copy->object = intern(table, target->object);
	copy->build_id = intern(table, target->build_id);
	copy->checksum = intern(table, target->checksum);
	g_ptr_array_add(table->targets, copy);
	g_hash_table_insert(table->numbers, copy, GUINT_TO_POINTER(table->targets->len));
	return table->targets->len - 1;
}

uint32_t target_table_size(const struct target_table *table)
{
	return table->targets->len;
}

const struct target *target_table_at(const struct target_table *table, uint32_t number)
{
	return table->targets->pdata[number];
}
