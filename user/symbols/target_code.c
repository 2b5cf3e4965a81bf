// SPDX-License-Identifier: GPL-2.0
#include "symbols/target_code.h"

#include "symbols/intern.h"

static void add_line(struct code_map *map, const struct target *line, GArray *spans)
{
	struct frame_index *index = code_map_frame_index(map);
	struct location location = { intern_find(line->name), line->line };

	if (index && location.file && location.line)
		frame_index_line_spans(index, &location, spans);
}

static void add_function(struct code_map *map, const char *name, bool everywhere, GArray *spans)
{
	/* It may be the label of something that has not been read yet. */
	const char *label = intern_get(name);

	function_index_spans(code_map_functions(map), label, spans);
	if (code_map_frame_index(map))
		frame_index_inlined_spans(code_map_frame_index(map), label, everywhere, spans);
	intern_put((void *)label);
}

static void add_files(struct code_map *map, const char *pattern, GArray *spans)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) matching = g_hash_table_new(NULL, NULL);
	const struct line_index *lines = code_map_lines(map, NULL);

	/* A file may have no rows, but only calls that were inlined. */
	for (unsigned int i = 0; i < line_index_nr_units(lines); i++) {
		const GPtrArray *files = line_index_unit(lines, i)->files;

		for (unsigned int j = 0; j < files->len; j++) {
			if (g_hash_table_add(seen, files->pdata[j]) &&
			    target_matches_source(pattern, files->pdata[j]))
				g_hash_table_add(matching, files->pdata[j]);
		}
	}
	frame_index_file_spans(code_map_frame_index(map), matching, spans);
}

void target_code_spans(struct code_map *map, const struct target *target, bool everywhere,
		       GArray *spans)
{
	if (target->kind == TARGET_LINE && code_map_may_have(map, target))
		add_line(map, target, spans);
	else if (target->kind == TARGET_FUNCTION && code_map_may_have(map, target))
		add_function(map, target->name, everywhere, spans);
	else if (target->kind == TARGET_FILES && code_map_frame_index(map))
		add_files(map, target->name, spans);
	else if (target->kind == TARGET_BINARIES &&
		 target_matches_binary(target->name, code_map_path(map)))
		spans_add(spans, (struct span){ 0, object_file_size(code_map_object(map)) });
}

/* For a frame of an object in which @target has code. */
static bool frame_is(const struct frame *frame, const struct target *target)
{
	switch (target->kind) {
	case TARGET_LINE:
		return frame->line == target->line && !g_strcmp0(frame->file, target->name);
	case TARGET_FUNCTION:
		return g_str_equal(frame->function.name, target->name);
	case TARGET_FILES:
		return frame->file && target_matches_source(target->name, frame->file);
	default:
		return true;
	}
}

bool target_code_has_call(const GArray *frames, const struct target *caller,
			  const struct target *callee)
{
	/* A line lies beneath its own function. */
	bool may_share = caller->kind == TARGET_FUNCTION && callee->kind == TARGET_LINE;
	bool is_beneath = false;

	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = &g_array_index(frames, struct frame, i);
		bool is_caller = frame_is(frame, caller);

		if ((is_beneath || (may_share && is_caller)) && frame_is(frame, callee))
			return true;
		is_beneath |= is_caller;
	}
	return false;
}

void target_code_inlined_calls(struct code_map *map, const struct target *caller,
			       const struct target *callee, const GArray *spans, GArray *found)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));

	for (unsigned int i = 0; i < spans->len; i++) {
		struct span rest = g_array_index(spans, struct span, i);

		while (rest.start < rest.end) {
			uint64_t end = code_map_frames(map, rest.start, frames);

			if (target_code_has_call(frames, caller, callee))
				spans_add(found, (struct span){ rest.start, MIN(end, rest.end) });
			g_array_set_size(frames, 0);
			rest.start = end;
		}
	}
}
