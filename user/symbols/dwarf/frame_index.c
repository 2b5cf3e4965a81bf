// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/frame_index.h"

#include "symbols/dwarf/die.h"
#include "symbols/dwarf/inline_names.h"
#include "symbols/sorted.h"

/* Code whose innermost instance is one and the same. */
struct stretch {
	struct span span;
	const struct instance *instance;
};

struct framed_unit {
	unsigned int number;
	const struct unit *unit;
	const struct inline_tree *tree;
	GArray *stretches;	/* sorted and disjoint, unlike the tree's pieces */
	const char **labels;	/* by the number of an inlined instance; NULL until needed */
	GHashTable *inlined;	/* as from frame_index_inlined(); NULL until needed */
};

struct frame_index {
	struct line_index *lines;
	const struct function_index *functions;
	struct inline_names *names;
	struct framed_unit *units;	/* each is zero until it is read */
	unsigned int nr_units;
};

/* A frame is wanted if it has @label, or else is in @files and, unless that is 0, at @line. */
struct wanted {
	const char *label;
	GHashTable *files;
	unsigned int line;
};

struct frame_index *frame_index_new(struct line_index *lines,
				    const struct function_index *functions)
{
	struct frame_index *index = g_new0(struct frame_index, 1);

	index->lines = lines;
	index->functions = functions;
	index->names = inline_names_new(lines, functions);
	index->nr_units = line_index_nr_units(lines);
	index->units = g_new0(struct framed_unit, index->nr_units);
	return index;
}

void frame_index_free(struct frame_index *index)
{
	if (!index)
		return;
	for (unsigned int i = 0; i < index->nr_units; i++) {
		g_clear_pointer(&index->units[i].stretches, g_array_unref);
		g_clear_pointer(&index->units[i].inlined, g_hash_table_unref);
		g_free(index->units[i].labels);
	}
	inline_names_free(index->names);
	g_free(index->units);
	g_free(index);
}

static GArray *list_stretches(const struct inline_tree *tree)
{
	GArray *stretches = g_array_new(false, false, sizeof(struct stretch));
	g_autoptr(GArray) edges = g_array_new(false, false, sizeof(uint64_t));

	for (unsigned int i = 0; i < tree->pieces->len; i++) {
		const struct span *span = &g_array_index(tree->pieces, struct piece, i).span;

		g_array_append_vals(edges, &span->start, 1);
		g_array_append_vals(edges, &span->end, 1);
	}
	g_array_sort(edges, sorted_compare);
	for (unsigned int i = 0; i + 1 < edges->len; i++) {
		const uint64_t *edge = &g_array_index(edges, uint64_t, i);
		struct stretch stretch = { .span = { edge[0], edge[1] } };

		if (edge[0] < edge[1])
			stretch.instance = inline_tree_at(tree, edge[0]);
		if (stretch.instance)
			g_array_append_val(stretches, stretch);
	}
	return stretches;
}

static struct framed_unit *read_unit(struct frame_index *index, unsigned int number)
{
	struct framed_unit *framed = &index->units[number];

	if (framed->unit)
		return framed;
	framed->number = number;
	framed->unit = line_index_unit(index->lines, number);
	framed->tree = line_index_tree(index->lines, number);
	framed->stretches = list_stretches(framed->tree);
	framed->labels = g_new0(const char *, framed->tree->instances->len);
	inline_names_meet(index->names, framed->tree);
	return framed;
}

static const char *label_of(struct frame_index *index, struct framed_unit *framed,
			    const struct instance *instance)
{
	const char **label = &framed->labels[instance->number];

	if (!*label)
		*label = inline_names_label(index->names, instance);
	return *label;
}

static struct location line_at(const struct unit *unit, uint64_t offset, uint64_t *end)
{
	unsigned int next = (unsigned int)(sorted_find(unit->rows, offset) + 1);
	const struct row *row = unit_row_at(unit, offset);

	if (next < unit->rows->len)
		*end = MIN(*end, g_array_index(unit->rows, struct row, next).start);
	if (!row)
		return (struct location){ 0 };
	*end = MIN(*end, row->start + row->size);
	return (struct location){ row->file, row->line };
}

static struct source_frame frame_of(const struct framed_unit *framed,
				    const struct instance *instance, const char *label,
				    struct location at)
{
	if (at.file)
		return (struct source_frame){ label, at, at.file };
	return (struct source_frame){
		.label = label,
		.home = instance ? instance_declaring_file(instance, framed->unit) : NULL,
	};
}

uint64_t frame_index_at(struct frame_index *index, uint64_t offset, GArray *frames)
{
	uint64_t end = UINT64_MAX;
	const struct function_part *part = spans_find(index->functions->parts, offset, &end);
	int number = line_index_unit_at(index->lines, offset, &end);
	const struct instance *instance = NULL;
	struct framed_unit *framed = NULL;
	unsigned int first = frames->len;
	struct location at = { 0 };
	struct source_frame frame;

	if (number >= 0) {
		const struct stretch *stretch;

		framed = read_unit(index, (unsigned int)number);
		stretch = spans_find(framed->stretches, offset, &end);
		instance = stretch ? stretch->instance : NULL;
		at = line_at(framed->unit, offset, &end);
	}
	for (; instance && instance->caller; instance = instance->caller) {
		frame = frame_of(framed, instance, label_of(index, framed, instance), at);
		g_array_insert_val(frames, first, frame);
		at = (struct location){ instance->call_file, instance->call_line };
	}
	frame = frame_of(framed, instance, part ? part->label : NULL, at);
	g_array_insert_val(frames, first, frame);
	return end;
}

/* Several units may describe the one copy that the linker kept, but only one gives its frames. */
static void add_own(const struct frame_index *index, const struct framed_unit *framed,
		    struct span span, GArray *spans)
{
	while (span.start < span.end) {
		struct span part = span;

		if (line_index_unit_at(index->lines, part.start, &part.end) == (int)framed->number)
			spans_add(spans, part);
		span.start = part.end;
	}
}

static bool wants_line(const struct wanted *wanted, const char *file, unsigned int line)
{
	return (!wanted->line || line == wanted->line) &&
	       g_hash_table_contains(wanted->files, file);
}

static void add_rows(const struct frame_index *index, const struct framed_unit *framed,
		     const struct wanted *wanted, GArray *spans)
{
	const GArray *rows = framed->unit->rows;

	for (unsigned int i = 0; i < rows->len; i++) {
		const struct row *row = &g_array_index(rows, struct row, i);

		if (wants_line(wanted, row->file, row->line))
			add_own(index, framed, (struct span){ row->start, row->start + row->size },
				spans);
	}
}

static void add_inlined(struct frame_index *index, struct framed_unit *framed,
			const struct wanted *wanted, GArray *spans)
{
	const GPtrArray *instances = framed->tree->instances;
	g_autofree bool *is_within = g_new0(bool, instances->len + 1);

	/* A caller comes before what was inlined into it. */
	for (unsigned int i = 0; i < instances->len; i++) {
		const struct instance *instance = instances->pdata[i];

		if (!instance->caller)
			continue;
		is_within[i] = is_within[instance->caller->number] ||
			       (wanted->label ?
				label_of(index, framed, instance) == wanted->label :
				wants_line(wanted, instance->call_file, instance->call_line));
	}
	for (unsigned int i = 0; i < framed->stretches->len; i++) {
		struct stretch stretch = g_array_index(framed->stretches, struct stretch, i);

		if (is_within[stretch.instance->number])
			add_own(index, framed, stretch.span, spans);
	}
}

static bool names_any(const struct unit *unit, GHashTable *files)
{
	for (unsigned int i = 0; i < unit->files->len; i++) {
		if (g_hash_table_contains(files, unit->files->pdata[i]))
			return true;
	}
	return false;
}

static void add_lines(struct frame_index *index, const struct wanted *wanted, GArray *spans)
{
	for (unsigned int i = 0; i < index->nr_units; i++) {
		if (!names_any(line_index_unit(index->lines, i), wanted->files))
			continue;
		add_rows(index, read_unit(index, i), wanted, spans);
		add_inlined(index, read_unit(index, i), wanted, spans);
	}
}

void frame_index_line_spans(struct frame_index *index, const struct location *location,
			    GArray *spans)
{
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);

	g_hash_table_add(files, (void *)location->file);
	add_lines(index, &(struct wanted){ .files = files, .line = location->line }, spans);
}

void frame_index_file_spans(struct frame_index *index, GHashTable *files, GArray *spans)
{
	add_lines(index, &(struct wanted){ .files = files }, spans);
}

static GHashTable *inlined_in(struct frame_index *index, struct framed_unit *framed)
{
	if (framed->inlined)
		return framed->inlined;
	framed->inlined = g_hash_table_new(NULL, NULL);
	for (unsigned int i = 0; i < framed->stretches->len; i++) {
		const struct instance *instance =
			g_array_index(framed->stretches, struct stretch, i).instance;

		for (; instance->caller; instance = instance->caller) {
			void *label = (void *)label_of(index, framed, instance);

			if (!g_hash_table_contains(framed->inlined, label))
				g_hash_table_insert(framed->inlined, label,
						    instance->name ?:
						    (void *)die_linkage_name(instance->die));
		}
	}
	return framed->inlined;
}

void frame_index_inlined_spans(struct frame_index *index, const char *label, bool everywhere,
			       GArray *spans)
{
	for (unsigned int i = 0; i < index->nr_units; i++) {
		struct framed_unit *framed = everywhere ? read_unit(index, i) : &index->units[i];

		if (framed->unit && g_hash_table_contains(inlined_in(index, framed), label))
			add_inlined(index, framed, &(struct wanted){ .label = label }, spans);
	}
}

static void copy_entry(void *key, void *value, void *table)
{
	g_hash_table_insert(table, key, value);
}

GHashTable *frame_index_inlined(struct frame_index *index)
{
	GHashTable *all = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < index->nr_units; i++)
		g_hash_table_foreach(inlined_in(index, read_unit(index, i)), copy_entry, all);
	return all;
}
