// SPDX-License-Identifier: GPL-2.0
#include "profile/builds.h"

struct binary {
	GHashTable *ids;	/* several if the run had several files of that name */
	bool in_scope;
};

/* By base name, since runs of one command may be from different folders. */
struct builds {
	GHashTable *binaries;
};

static void free_binary(void *binary)
{
	g_hash_table_unref(((struct binary *)binary)->ids);
	g_free(binary);
}

struct builds *builds_new(void)
{
	struct builds *builds = g_new(struct builds, 1);

	builds->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary);
	return builds;
}

void builds_free(struct builds *builds)
{
	g_hash_table_unref(builds->binaries);
	g_free(builds);
}

void builds_add(struct builds *builds, const char *path, const char *id, bool in_scope)
{
	g_autofree char *name = path && id ? g_path_get_basename(path) : NULL;
	struct binary *binary;

	if (!name)
		return;
	binary = g_hash_table_lookup(builds->binaries, name);
	if (!binary) {
		binary = g_new0(struct binary, 1);
		binary->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		g_hash_table_insert(builds->binaries, g_steal_pointer(&name), binary);
	}
	g_hash_table_add(binary->ids, g_strdup(id));
	binary->in_scope |= in_scope;
}

void builds_add_stacks(struct builds *builds, const struct call_tree *tree,
		       struct stack_index *index, uint32_t first)
{
	g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
	uint32_t end = call_tree_size(tree).counts;

	for (uint32_t i = first; i < end; i++) {
		struct stack stack = stack_index_list(index, call_tree_counts(tree)[i].node);

		for (uint32_t j = 0; j < stack.count; j++) {
			uint32_t number = stack.entries[j].target;
			const struct target *code;

			if (!stack.entries[j].in_scope || !g_hash_table_add(met, GUINT_TO_POINTER(number)))
				continue;
			code = target_table_at(stack_index_targets(index), number);
			builds_add(builds, code->object, code->build_id ?: code->checksum, true);
		}
	}
}

void builds_join(struct builds *builds, const struct builds *other)
{
	GHashTableIter binaries, ids;
	void *name, *binary, *id;

	g_hash_table_iter_init(&binaries, other->binaries);
	while (g_hash_table_iter_next(&binaries, &name, &binary)) {
		g_hash_table_iter_init(&ids, ((struct binary *)binary)->ids);
		while (g_hash_table_iter_next(&ids, &id, NULL))
			builds_add(builds, name, id, ((struct binary *)binary)->in_scope);
	}
}

static bool differ(const struct binary *a, const struct binary *b)
{
	GHashTableIter ids;
	void *id;

	if (!b || !(a->in_scope || b->in_scope))
		return false;
	g_hash_table_iter_init(&ids, a->ids);
	while (g_hash_table_iter_next(&ids, &id, NULL))
		if (g_hash_table_contains(b->ids, id))
			return false;
	return true;
}

const char *builds_difference(const struct builds *a, const struct builds *b)
{
	const char *first = NULL;
	GHashTableIter binaries;
	void *name, *binary;

	g_hash_table_iter_init(&binaries, a->binaries);
	while (g_hash_table_iter_next(&binaries, &name, &binary))
		if (differ(binary, g_hash_table_lookup(b->binaries, name)) &&
		    (!first || g_strcmp0(name, first) < 0))
			first = name;
	return first;
}
