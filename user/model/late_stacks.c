// SPDX-License-Identifier: GPL-2.0
#include "model/late_stacks.h"

/* More than these are counted with what is known of their stacks. */
#define MAX_HELD	16384

struct late_stacks {
	struct path_sink sink;
	GHashTable *nodes;	/* by id */
	unsigned int nr_kept;	/* of those, by the last sweep */
	GArray *held;
	uint64_t overdue;
};

struct late_stacks *late_stacks_new(const struct path_sink *sink)
{
	struct late_stacks *late = g_new0(struct late_stacks, 1);

	late->sink = *sink;
	late->nodes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	late->held = g_array_new(FALSE, FALSE, sizeof(struct late_count));
	return late;
}

void late_stacks_free(struct late_stacks *late)
{
	g_array_unref(late->held);
	g_hash_table_unref(late->nodes);
	g_free(late);
}

void late_stacks_add(struct late_stacks *late, uint64_t id, uint32_t node)
{
	g_hash_table_insert(late->nodes, g_memdup2(&id, sizeof(id)), GUINT_TO_POINTER(node));
}

/* False if its stack may yet come. */
static bool look_up(const struct late_stacks *late, struct stack_name *name)
{
	uint32_t node = name->stack ? GPOINTER_TO_UINT(g_hash_table_lookup(late->nodes,
									   &name->stack)) : 0;

	if (node)
		*name = (struct stack_name){ 0, node, name->wait };
	return name->stack <= late->overdue;
}

static uint32_t node_of(const struct path_sink *sink, struct stack_name name)
{
	return name.wait ? sink->add_wait(name.node, name.wait, sink->data) : name.node;
}

void late_stacks_count(struct late_stacks *late, const struct late_count *count)
{
	const struct path_sink *sink = &late->sink;
	struct late_count known = *count;
	bool is_whole = look_up(late, &known.node);
	struct path_count resolved = { .ns = count->ns };

	is_whole &= look_up(late, &known.waiter);
	is_whole &= look_up(late, &known.releaser);
	if (!is_whole && late->held->len < MAX_HELD) {
		g_array_append_val(late->held, known);
		return;
	}
	resolved.node = node_of(sink, known.node);
	resolved.waiter = node_of(sink, known.waiter);
	resolved.releaser = node_of(sink, known.releaser);
	if (count->point == LATE_NO_POINT)
		sink->count_wait(resolved.node, known.node.wait, count->thread, count->ns, sink->data);
	else
		sink->count_path(count->point, count->kind, resolved, sink->data);
}

static int is_before(void *id, void *node G_GNUC_UNUSED, void *unused)
{
	return *(const uint64_t *)id < *(const uint64_t *)unused;
}

void late_stacks_retry(struct late_stacks *late)
{
	g_autoptr(GArray) held = late->held;

	late->held = g_array_new(FALSE, FALSE, sizeof(struct late_count));
	for (unsigned int i = 0; i < held->len; i++)
		late_stacks_count(late, &g_array_index(held, struct late_count, i));
}

void late_stacks_review(struct late_stacks *late, uint64_t overdue, uint64_t unused)
{
	late->overdue = overdue;
	late_stacks_retry(late);
	if (g_hash_table_size(late->nodes) <= late->nr_kept + late->nr_kept / 2)
		return;
	g_hash_table_foreach_remove(late->nodes, is_before, &unused);
	late->nr_kept = g_hash_table_size(late->nodes);
}
