// SPDX-License-Identifier: GPL-2.0

#include "profile/tree_writer.h"

#include "profile/records.h"
#include "profile/syntax.h"

struct tree_writer {
	struct call_tree_size written;
	GArray *counts;		/* as they were then */
};

struct tree_writer *tree_writer_new(void)
{
	struct tree_writer *writer = g_new0(struct tree_writer, 1);

	writer->written.nodes = CALL_TREE_ROOT + 1;
	writer->counts = g_array_new(FALSE, FALSE, sizeof(struct call_count));
	return writer;
}

void tree_writer_free(struct tree_writer *writer)
{
	g_array_unref(writer->counts);
	g_free(writer);
}

static json_t *add_array(json_t *piece, const char *key)
{
	json_t *array = json_array();

	json_object_set_new(piece, key, array);
	return array;
}

static void add_numbers(json_t *array, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_integer((json_int_t)numbers[i]));
}

static void add_structure(json_t *piece, const struct call_tree *tree, struct call_tree_size from)
{
	const struct call_frame *frames = call_tree_frames(tree);
	const struct call_node *nodes = call_tree_nodes(tree);
	struct call_tree_size size = call_tree_size(tree);
	json_t *array = add_array(piece, "from");

	add_numbers(array, (uint64_t[]){ from.functions, from.files, from.frames, from.nodes }, 4);
	array = add_array(piece, "functions");
	for (uint32_t i = from.functions; i < size.functions; i++)
		json_array_append_new(array, profile_target_json(call_tree_function(tree, i)));
	array = add_array(piece, "files");
	for (uint32_t i = from.files; i < size.files; i++)
		json_array_append_new(array, syntax_string(call_tree_file(tree, i)));
	array = add_array(piece, "frames");
	for (const struct call_frame *f = frames + from.frames; f < frames + size.frames; f++)
		add_numbers(array, (uint64_t[]){ f->function, f->file, f->line, f->flags }, 4);
	array = add_array(piece, "nodes");
	for (uint32_t i = from.nodes; i < size.nodes; i++)
		add_numbers(array, (uint64_t[]){ nodes[i].parent, nodes[i].frame }, 2);
}

static json_t *new_counts(const struct tree_writer *writer, const struct call_tree *tree)
{
	const struct call_count *counts = call_tree_counts(tree);
	uint32_t nr_counts = call_tree_size(tree).counts;
	json_t *array = json_array();

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct call_count now = counts[i], then = { 0 };

		if (i < writer->counts->len)
			then = g_array_index(writer->counts, struct call_count, i);
		if (now.samples > then.samples)
			add_numbers(array, (uint64_t[]){ now.node, now.thread,
							 now.samples - then.samples,
							 now.ns - then.ns }, 4);
	}
	return array;
}

json_t *tree_writer_piece(const struct tree_writer *writer, const struct call_tree *tree)
{
	json_auto_t *counts = new_counts(writer, tree);
	json_t *piece;

	if (!json_array_size(counts))
		return NULL;
	piece = json_object();
	add_structure(piece, tree, writer->written);
	json_object_set(piece, "counts", counts);
	return piece;
}

void tree_writer_commit(struct tree_writer *writer, const struct call_tree *tree)
{
	writer->written = call_tree_size(tree);
	g_array_set_size(writer->counts, 0);
	g_array_append_vals(writer->counts, call_tree_counts(tree), writer->written.counts);
}
