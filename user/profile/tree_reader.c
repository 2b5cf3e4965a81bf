// SPDX-License-Identifier: GPL-2.0

#include "profile/tree_reader.h"

#include "profile/records.h"

#define MAX_ROW	5
#define NO_PATH	UINT32_MAX

/* A piece's tables, in the order of its "from". */
enum table { FUNCTIONS, FILES, FRAMES, NODES, NR_TABLES };

struct tree_reader {
	struct call_tree *tree;
	GArray *numbers[NR_TABLES];	/* the tree's, by the file's */
	GHashTable *threads;		/* likewise */
	GArray *paths;			/* the tree's, by the present piece's */
};

static void restart(struct tree_reader *reader)
{
	for (enum table table = 0; table < NR_TABLES; table++)
		g_array_set_size(reader->numbers[table], 0);
	g_array_append_val(reader->numbers[NODES], (uint32_t){ CALL_TREE_ROOT });
}

struct tree_reader *tree_reader_new(struct call_tree *tree)
{
	struct tree_reader *reader = g_new(struct tree_reader, 1);

	reader->tree = tree;
	for (enum table table = 0; table < NR_TABLES; table++)
		reader->numbers[table] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	reader->threads = g_hash_table_new(NULL, NULL);
	reader->paths = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	restart(reader);
	return reader;
}

void tree_reader_free(struct tree_reader *reader)
{
	for (enum table table = 0; table < NR_TABLES; table++)
		g_array_unref(reader->numbers[table]);
	g_hash_table_unref(reader->threads);
	g_array_unref(reader->paths);
	g_free(reader);
}

void tree_reader_end_run(struct tree_reader *reader)
{
	restart(reader);
	g_hash_table_remove_all(reader->threads);
}

static bool translate(const struct tree_reader *reader, enum table table, uint64_t theirs,
		      uint32_t *ours)
{
	if (theirs >= reader->numbers[table]->len)
		return false;
	*ours = g_array_index(reader->numbers[table], uint32_t, theirs);
	return true;
}

static bool add_number(struct tree_reader *reader, enum table table, uint32_t number)
{
	g_array_append_val(reader->numbers[table], number);
	return true;
}

static bool get_row(const json_t *array, size_t first, size_t width, uint64_t *row)
{
	for (size_t i = 0; i < width; i++) {
		const json_t *value = json_array_get(array, first + i);

		if (!json_is_integer(value) || json_integer_value(value) < 0)
			return false;
		row[i] = json_integer_value(value);
	}
	return true;
}

static bool read_function(struct tree_reader *reader, const json_t *array, size_t at)
{
	struct target function;

	return !profile_target_parse(json_array_get(array, at), &function) &&
	       function.kind != TARGET_LINE &&
	       add_number(reader, FUNCTIONS, call_tree_add_function(reader->tree, &function));
}

static bool read_file(struct tree_reader *reader, const json_t *array, size_t at)
{
	const char *file = json_string_value(json_array_get(array, at));

	return file && add_number(reader, FILES, call_tree_add_file(reader->tree, file));
}

static bool read_frame(struct tree_reader *reader, const json_t *array, size_t at)
{
	struct call_frame frame = { 0 };
	uint64_t row[MAX_ROW];

	if (!get_row(array, at, 4, row) || (row[2] | row[3]) > UINT32_MAX ||
	    !translate(reader, FUNCTIONS, row[0], &frame.function) ||
	    (row[2] && !translate(reader, FILES, row[1], &frame.file)))
		return false;
	frame.line = row[2];
	frame.flags = row[3];
	return add_number(reader, FRAMES, call_tree_add_numbered_frame(reader->tree, frame));
}

static bool read_node(struct tree_reader *reader, const json_t *array, size_t at)
{
	uint32_t parent, frame;
	uint64_t row[MAX_ROW];

	return get_row(array, at, 2, row) && translate(reader, NODES, row[0], &parent) &&
	       translate(reader, FRAMES, row[1], &frame) &&
	       call_tree_nodes(reader->tree)[parent].depth < CALL_TREE_MAX_DEPTH &&
	       add_number(reader, NODES, call_tree_add_node(reader->tree, parent, frame));
}

/* A thread's first count is a new one, so the number of counts can't be another thread's. */
static uint32_t thread_number(struct tree_reader *reader, uint64_t theirs)
{
	void *ours = g_hash_table_lookup(reader->threads, GSIZE_TO_POINTER(theirs));

	if (!ours) {
		ours = GUINT_TO_POINTER(call_tree_size(reader->tree).counts + 1);
		g_hash_table_insert(reader->threads, GSIZE_TO_POINTER(theirs), ours);
	}
	return GPOINTER_TO_UINT(ours);
}

static bool read_count(struct tree_reader *reader, const json_t *array, size_t at)
{
	uint64_t row[MAX_ROW];
	uint32_t node;

	if (!get_row(array, at, 4, row) || !translate(reader, NODES, row[0], &node))
		return false;
	call_tree_add_count(reader->tree, (struct call_count){ node, thread_number(reader, row[1]),
							       row[2], row[3] });
	return true;
}

/* A path for a measure that a later release has added is passed over. */
static bool read_path(struct tree_reader *reader, const json_t *array, size_t at)
{
	const json_t *path = json_array_get(array, at);
	const char *point = json_string_value(json_object_get(path, "point"));
	const char *measure = json_string_value(json_object_get(path, "measure"));
	uint32_t number = NO_PATH;

	if (!point || !measure)
		return false;
	for (enum path_kind kind = 0; kind < NR_PATH_KINDS; kind++)
		if (g_str_equal(measure, profile_path_kind_name(kind)))
			number = paths_add(call_tree_paths(reader->tree),
					   (struct path){ point, kind });
	g_array_append_val(reader->paths, number);
	return true;
}

static bool read_path_count(struct tree_reader *reader, const json_t *array, size_t at)
{
	struct path_count count;
	uint64_t row[MAX_ROW];

	if (!get_row(array, at, 5, row) || row[0] >= reader->paths->len ||
	    !translate(reader, NODES, row[1], &count.node) ||
	    !translate(reader, NODES, row[2], &count.waiter) ||
	    !translate(reader, NODES, row[3], &count.releaser))
		return false;
	count.path = g_array_index(reader->paths, uint32_t, row[0]);
	count.ns = row[4];
	if (count.path != NO_PATH)
		paths_add_count(call_tree_paths(reader->tree), count);
	return true;
}

static const struct part {
	const char *key;
	size_t width;
	bool (*read)(struct tree_reader *reader, const json_t *array, size_t at);
	bool is_optional;
} parts[] = {
	{ "functions", 1, read_function, false },
	{ "files", 1, read_file, false },
	{ "frames", 4, read_frame, false },
	{ "nodes", 2, read_node, false },
	{ "counts", 4, read_count, false },
	{ "paths", 1, read_path, true },
	{ "path_counts", 5, read_path_count, true },
};

static bool read_part(struct tree_reader *reader, const struct part *part, const json_t *array)
{
	for (size_t at = 0; at < json_array_size(array); at += part->width)
		if (!part->read(reader, array, at))
			return false;
	return json_is_array(array) || (!array && part->is_optional);
}

enum tree_reading tree_reader_read(struct tree_reader *reader, const json_t *piece,
				   const char **key)
{
	uint64_t from[NR_TABLES];

	*key = "from";
	if (!get_row(json_object_get(piece, *key), 0, NR_TABLES, from))
		return TREE_DAMAGED;
	if (!from[FUNCTIONS])
		restart(reader);
	for (enum table table = 0; table < NR_TABLES; table++) {
		if (from[table] == reader->numbers[table]->len)
			continue;
		restart(reader);
		return TREE_PASSED_OVER;
	}
	g_array_set_size(reader->paths, 0);
	for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
		*key = part->key;
		if (!read_part(reader, part, json_object_get(piece, *key)))
			return TREE_DAMAGED;
	}
	return TREE_READ;
}
