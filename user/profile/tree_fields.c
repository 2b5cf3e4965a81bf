// SPDX-License-Identifier: GPL-2.0
#include "profile/tree_fields.h"

#include <coz_abi.h>

bool tree_fields_read(struct reader *reader, const json_t *record)
{
	const json_t *piece = json_object_get(record, "tree");
	const char *key = NULL;
	enum tree_reading reading;

	if (!piece)
		return true;
	reading = tree_reader_read(reader->tree, piece, &key);
	profile_last_run(reader->profile)->has_tree = true;
	profile_last_run(reader->profile)->follows_paths |= !!json_object_get(piece, "paths");
	profile_last_run(reader->profile)->counts.end =
		call_tree_size(reader->profile->tree).counts;
	reader->lacks_pieces |= reading == TREE_PASSED_OVER ||
				json_integer_value(json_object_get(piece, "number")) !=
					reader->nr_pieces++;
	return reading != TREE_DAMAGED ||
	       damaged(reader, "\"%s\" of \"tree\" is not as the format has it", key);
}

static void note_deep_stacks(struct reader *reader)
{
	const struct call_count *counts = call_tree_counts(reader->profile->tree);
	struct index_span own = profile_last_run(reader->profile)->counts;
	double deep = 0, all = 0;

	for (uint32_t i = own.first; i < own.end; i++) {
		struct stack stack = stack_index_list(reader->profile->stacks, counts[i].node);
		double samples = wait_is_in_call(stack.wait) ? (double)counts[i].samples : 0;

		all += samples;
		deep += stack.flags & FRAME_DEEP ? samples : 0;
	}
	if (deep > 0)
		profile_note(reader->profile,
			     "%s:%zu: %.0f of this run's %.0f stacks were over %d frames deep. %s",
			     reader->name, reader->run_line_number, deep, all, COZ_MAX_FRAMES,
			     "Their outer callers are unseen, and may gain more than is shown.");
}

void tree_fields_finish(struct reader *reader)
{
	if (reader->stage == BEFORE_RUN || !profile_last_run(reader->profile)->has_tree)
		return;
	note_deep_stacks(reader);
	/* A killed run has no sample lines to tell which of its binaries were in scope. */
	if (reader->builds)
		builds_add_stacks(reader->builds, reader->profile->tree, reader->profile->stacks,
				  profile_last_run(reader->profile)->counts.first);
	if (reader->lacks_pieces)
		profile_note(reader->profile, "%s:%zu: %s", reader->name, reader->run_line_number,
			     "lines of this run are missing, and the stacks that rest on them.");
	else
		profile_count_totals(reader->profile);
	tree_reader_end_run(reader->tree);
	reader->lacks_pieces = false;
	reader->nr_pieces = 0;
}

bool tree_fields_add_points(struct reader *reader)
{
	const struct paths *paths = call_tree_paths(reader->profile->tree);
	uint32_t number;

	for (; reader->nr_paths < paths_size(paths); reader->nr_paths++)
		if (!field_to_point(reader, paths_at(paths, reader->nr_paths).point, &number))
			return false;
	return true;
}
