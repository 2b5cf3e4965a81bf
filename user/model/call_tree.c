// SPDX-License-Identifier: GPL-2.0

#include "model/call_tree.h"

#include <string.h>

/* The most that JSON makes of a byte. */
#define ESCAPED_BYTES	6

/* A table's keys are pairs of numbers, and its values one more than a number. */
G_STATIC_ASSERT(sizeof(void *) == 2 * sizeof(uint32_t));

struct call_tree {
	struct target_table *functions;
	GPtrArray *files;
	GArray *frames;
	GArray *nodes;
	GArray *counts;
	struct paths *paths;
	size_t name_bytes;

	GHashTable *file_numbers;
	GHashTable *frame_numbers;
	GHashTable *node_numbers;
	GHashTable *count_numbers;
};

static void *pair(uint32_t high, uint32_t low)
{
	return GSIZE_TO_POINTER((uint64_t)high << 32 | low);
}

static unsigned int hash_pair(const void *key)
{
	return GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15 >> 32;
}

static unsigned int hash_frame(const void *key)
{
	const struct call_frame *frame = key;

	return hash_pair(pair(hash_pair(pair(frame->function, frame->file)) + frame->flags,
			      frame->line));
}

static int same_frame(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct call_frame));
}

static uint32_t look_up(GHashTable *numbers, const void *key)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
}

/* Returns one more than the element's number. */
static uint32_t append(GArray *array, const void *element, GHashTable *numbers, void *key)
{
	g_array_append_vals(array, element, 1);
	g_hash_table_insert(numbers, key, GUINT_TO_POINTER(array->len));
	return array->len;
}

struct call_tree *call_tree_new(void)
{
	struct call_tree *tree = g_new(struct call_tree, 1);

	*tree = (struct call_tree){
		.functions = target_table_new(),
		.files = g_ptr_array_new_with_free_func(g_free),
		.frames = g_array_new(FALSE, FALSE, sizeof(struct call_frame)),
		.nodes = g_array_new(FALSE, TRUE, sizeof(struct call_node)),
		.counts = g_array_new(FALSE, FALSE, sizeof(struct call_count)),
		.paths = paths_new(),
		.file_numbers = g_hash_table_new(g_str_hash, g_str_equal),
		.frame_numbers = g_hash_table_new_full(hash_frame, same_frame, g_free, NULL),
		.node_numbers = g_hash_table_new(hash_pair, NULL),
		.count_numbers = g_hash_table_new(hash_pair, NULL),
	};
	g_array_set_size(tree->nodes, CALL_TREE_ROOT + 1);
	return tree;
}

void call_tree_free(struct call_tree *tree)
{
	g_hash_table_unref(tree->count_numbers);
	g_hash_table_unref(tree->node_numbers);
	g_hash_table_unref(tree->frame_numbers);
	g_hash_table_unref(tree->file_numbers);
	paths_free(tree->paths);
	g_array_unref(tree->counts);
	g_array_unref(tree->nodes);
	g_array_unref(tree->frames);
	g_ptr_array_unref(tree->files);
	target_table_free(tree->functions);
	g_free(tree);
}

static void count_name(struct call_tree *tree, const char *name)
{
	for (; name && *name; name++)
		tree->name_bytes += g_ascii_isprint(*name) && !strchr("\"\\", *name) ?
				    1 : ESCAPED_BYTES;
}

uint32_t call_tree_add_function(struct call_tree *tree, const struct target *function)
{
	uint32_t fresh = target_table_size(tree->functions);
	uint32_t number = target_table_add(tree->functions, function);

	if (number == fresh) {
		count_name(tree, function->name);
		count_name(tree, function->object);
		count_name(tree, function->build_id ?: function->checksum);
	}
	return number;
}

uint32_t call_tree_add_file(struct call_tree *tree, const char *file)
{
	uint32_t known = look_up(tree->file_numbers, file);
	char *copy;

	if (known)
		return known - 1;
	copy = g_strdup(file);
	count_name(tree, copy);
	g_ptr_array_add(tree->files, copy);
	g_hash_table_insert(tree->file_numbers, copy, GUINT_TO_POINTER(tree->files->len));
	return tree->files->len - 1;
}

uint32_t call_tree_add_numbered_frame(struct call_tree *tree, struct call_frame frame)
{
	return (look_up(tree->frame_numbers, &frame) ?:
		append(tree->frames, &frame, tree->frame_numbers,
		       g_memdup2(&frame, sizeof(frame)))) - 1;
}

uint32_t call_tree_add_frame(struct call_tree *tree, const struct frame *frame)
{
	struct call_frame numbered = {
		.function = call_tree_add_function(tree, &frame->function),
		.flags = frame->flags,
	};

	if (frame->file && frame->line) {
		numbered.file = call_tree_add_file(tree, frame->file);
		numbered.line = frame->line;
	}
	return call_tree_add_numbered_frame(tree, numbered);
}

uint32_t call_tree_find_node(const struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	uint32_t known = look_up(tree->node_numbers, pair(parent, frame));

	return known ? known - 1 : CALL_TREE_ROOT;
}

uint32_t call_tree_add_node(struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	struct call_node node = { parent, frame, call_tree_nodes(tree)[parent].depth + 1 };

	return call_tree_find_node(tree, parent, frame) ?:
	       append(tree->nodes, &node, tree->node_numbers, pair(parent, frame)) - 1;
}

void call_tree_add_count(struct call_tree *tree, struct call_count count)
{
	void *key = pair(count.node, count.thread);
	uint32_t known = look_up(tree->count_numbers, key);

	if (!known) {
		append(tree->counts, &count, tree->count_numbers, key);
		return;
	}
	g_array_index(tree->counts, struct call_count, known - 1).samples += count.samples;
	g_array_index(tree->counts, struct call_count, known - 1).ns += count.ns;
}

struct call_tree_size call_tree_size(const struct call_tree *tree)
{
	return (struct call_tree_size){
		.functions = target_table_size(tree->functions),
		.files = tree->files->len,
		.frames = tree->frames->len,
		.nodes = tree->nodes->len,
		.counts = tree->counts->len,
		.name_bytes = tree->name_bytes,
	};
}

const struct target *call_tree_function(const struct call_tree *tree, uint32_t number)
{
	return target_table_at(tree->functions, number);
}

const char *call_tree_file(const struct call_tree *tree, uint32_t number)
{
	return tree->files->pdata[number];
}

struct frame call_tree_frame(const struct call_tree *tree, uint32_t number)
{
	const struct call_frame *frame = &call_tree_frames(tree)[number];

	return (struct frame){
		.function = *call_tree_function(tree, frame->function),
		.file = frame->line ? call_tree_file(tree, frame->file) : NULL,
		.line = frame->line,
		.flags = frame->flags,
	};
}

struct paths *call_tree_paths(const struct call_tree *tree)
{
	return tree->paths;
}

const struct call_frame *call_tree_frames(const struct call_tree *tree)
{
	return (const void *)tree->frames->data;
}

const struct call_node *call_tree_nodes(const struct call_tree *tree)
{
	return (const void *)tree->nodes->data;
}

const struct call_count *call_tree_counts(const struct call_tree *tree)
{
	return (const void *)tree->counts->data;
}
