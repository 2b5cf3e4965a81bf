// SPDX-License-Identifier: GPL-2.0

#include "profile/tree_writer.h"

#include "profile/records.h"
#include "profile/syntax.h"

enum { FUNCTIONS, FILES, FRAMES, NODES, NR_ARRAYS };

static const char *const keys[NR_ARRAYS] = { "functions", "files", "frames", "nodes" };

struct tree_writer {
	struct call_tree_size written;
	struct call_tree_size prepared;
	GString *arrays[NR_ARRAYS];	/* the elements between those two, as JSON */
	GArray *counts;		/* as they were written, like the next */
	GArray *path_counts;
};

struct tree_writer *tree_writer_new(void)
{
	struct tree_writer *writer = g_new0(struct tree_writer, 1);

	writer->written.nodes = CALL_TREE_ROOT + 1;
	writer->prepared = writer->written;
	for (int i = 0; i < NR_ARRAYS; i++)
		writer->arrays[i] = g_string_new(NULL);
	writer->counts = g_array_new(FALSE, FALSE, sizeof(struct call_count));
	writer->path_counts = g_array_new(FALSE, FALSE, sizeof(struct path_count));
	return writer;
}

void tree_writer_free(struct tree_writer *writer)
{
	for (int i = 0; i < NR_ARRAYS; i++)
		g_string_free(writer->arrays[i], TRUE);
	g_array_unref(writer->counts);
	g_array_unref(writer->path_counts);
	g_free(writer);
}

/* Moves the elements of @array to the end of @text. */
static void move_elements(json_t *array, GString *text)
{
	g_autofree char *elements = NULL;

	if (!json_array_size(array))
		return;
	elements = json_dumps(array, PROFILE_DUMP_FLAGS | JSON_EMBED);
	if (!elements)
		g_error("out of memory");
	if (text->len)
		g_string_append_c(text, ',');
	g_string_append(text, elements);
	json_array_clear(array);
}

static void add_numbers(json_t *array, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_integer((json_int_t)numbers[i]));
}

void tree_writer_prepare(struct tree_writer *writer, const struct call_tree *tree)
{
	struct call_tree_size from = writer->prepared, size = call_tree_size(tree);
	const struct call_frame *frames = call_tree_frames(tree);
	const struct call_node *nodes = call_tree_nodes(tree);
	json_auto_t *array = json_array();

	for (uint32_t i = from.functions; i < size.functions; i++)
		json_array_append_new(array, profile_target_json(call_tree_function(tree, i)));
	move_elements(array, writer->arrays[FUNCTIONS]);
	for (uint32_t i = from.files; i < size.files; i++)
		json_array_append_new(array, syntax_string(call_tree_file(tree, i)));
	move_elements(array, writer->arrays[FILES]);
	for (const struct call_frame *f = frames + from.frames; f < frames + size.frames; f++)
		add_numbers(array, (uint64_t[]){ f->function, f->file, f->line, f->flags }, 4);
	move_elements(array, writer->arrays[FRAMES]);
	for (uint32_t i = from.nodes; i < size.nodes; i++)
		add_numbers(array, (uint64_t[]){ nodes[i].parent, nodes[i].frame }, 2);
	move_elements(array, writer->arrays[NODES]);
	writer->prepared = size;
}

static void add_new_counts(const struct tree_writer *writer, const struct call_tree *tree,
			   GString *text)
{
	const struct call_count *counts = call_tree_counts(tree);
	uint32_t nr_counts = call_tree_size(tree).counts;
	json_auto_t *array = json_array();

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct call_count now = counts[i], then = { 0 };

		if (i < writer->counts->len)
			then = g_array_index(writer->counts, struct call_count, i);
		if (now.samples > then.samples || now.ns > then.ns)
			add_numbers(array, (uint64_t[]){ now.node, now.thread,
							 now.samples - then.samples,
							 now.ns - then.ns }, 4);
	}
	move_elements(array, text);
}

static void add_new_path_counts(const struct tree_writer *writer, const struct paths *paths,
				GString *text)
{
	const struct path_count *counts = paths_counts(paths);
	json_auto_t *array = json_array();

	for (uint32_t i = 0; i < paths_nr_counts(paths); i++) {
		struct path_count now = counts[i];

		if (i < writer->path_counts->len)
			now.ns -= g_array_index(writer->path_counts, struct path_count, i).ns;
		if (now.ns)
			add_numbers(array, (uint64_t[]){ now.path, now.node, now.waiter,
							 now.releaser, now.ns }, 5);
	}
	move_elements(array, text);
}

/* They are few, so each piece that counts on them lists them all. */
static void add_paths(const struct paths *paths, GString *text)
{
	json_auto_t *array = json_array();

	for (uint32_t i = 0; i < paths_size(paths); i++) {
		struct path path = paths_at(paths, i);

		json_array_append_new(array, json_pack("{soss}", "point", syntax_string(path.point),
						       "measure",
						       profile_path_kind_name(path.kind)));
	}
	move_elements(array, text);
}

char *tree_writer_piece(struct tree_writer *writer, const struct call_tree *tree, uint64_t number)
{
	g_autoptr(GString) counts = g_string_new(NULL);
	g_autoptr(GString) paths = g_string_new(NULL);
	g_autoptr(GString) path_counts = g_string_new(NULL);
	struct call_tree_size from = writer->written;
	GString *piece;

	add_new_counts(writer, tree, counts);
	add_new_path_counts(writer, call_tree_paths(tree), path_counts);
	if (path_counts->len)
		add_paths(call_tree_paths(tree), paths);
	else if (!counts->len)
		return NULL;
	tree_writer_prepare(writer, tree);
	piece = g_string_new(NULL);
	g_string_printf(piece, "{\"from\":[%u,%u,%u,%u]", from.functions, from.files, from.frames,
			from.nodes);
	for (int i = 0; i < NR_ARRAYS; i++)
		g_string_append_printf(piece, ",\"%s\":[%s]", keys[i], writer->arrays[i]->str);
	g_string_append_printf(piece, ",\"counts\":[%s],\"paths\":[%s],\"path_counts\":[%s]",
			       counts->str, paths->str, path_counts->str);
	g_string_append_printf(piece, ",\"number\":%llu}", (unsigned long long)number);
	return g_string_free(piece, FALSE);
}

void tree_writer_commit(struct tree_writer *writer, const struct call_tree *tree)
{
	const struct paths *paths = call_tree_paths(tree);

	writer->written = call_tree_size(tree);
	for (int i = 0; i < NR_ARRAYS; i++)
		g_string_truncate(writer->arrays[i], 0);
	g_array_set_size(writer->counts, 0);
	g_array_append_vals(writer->counts, call_tree_counts(tree), writer->written.counts);
	g_array_set_size(writer->path_counts, 0);
	g_array_append_vals(writer->path_counts, paths_counts(paths), paths_nr_counts(paths));
}
