// SPDX-License-Identifier: GPL-2.0
#include "profile/events.h"

#include <inttypes.h>
#include <string.h>

#include "profile/command.h"
#include "profile/experiment_events.h"
#include "profile/tree_fields.h"
#include "profile/verdict_fields.h"

/* The report tells of stacks with no frame in scope once they are over this share. */
#define NOTED_UNREACHED 0.05
/* Of killed runs, and of cut lines. A note takes more memory than the run that it is about. */
#define MAX_LIKE_NOTES 100

/* @has_program: the first of them is the program, which counts even if it is not in scope. */
static void read_builds(struct reader *reader, const json_t *record, bool has_program)
{
	const json_t *objects = json_object_get(record, "objects");

	for (size_t i = 0; reader->builds && i < json_array_size(objects); i++) {
		const json_t *object = json_array_get(objects, i);

		builds_add(reader->builds, json_string_value(json_object_get(object, "path")),
			   json_string_value(json_object_get(object, "build_id")), has_program && !i);
	}
}

/* Counts one more of @what, and says whether it gets a note of its own. */
static bool count_left_out(struct reader *reader, size_t *count, const char *what)
{
	if (++*count == MAX_LIKE_NOTES + 1)
		profile_note(reader->profile, "There are more %s than these notes name.", what);
	return *count <= MAX_LIKE_NOTES;
}

static void note_if_killed(struct reader *reader)
{
	if (reader->stage == BEFORE_RUN || profile_last_run(reader->profile)->duration_ns)
		return;
	if (!count_left_out(reader, &reader->profile->left_out.killed_runs, "killed runs"))
		return;
	profile_note(reader->profile, "%s:%zu: this run was killed or is still going. %s",
		     reader->name, reader->run_line_number,
		     profile_last_run(reader->profile)->no_pause ?
		     "It is used as far as it goes." :
		     "Its whole experiments are used, but it lacks its final sample counts.");
}

static bool finish_run(struct reader *reader)
{
	experiment_events_finish(reader);
	tree_fields_finish(reader);
	if (reader->stage != BEFORE_RUN)
		run_verdicts_apply(&reader->verdicts, reader->profile);
	if (reader->builds)
		profile_settle_cohort(reader->profile, g_steal_pointer(&reader->builds));
	note_if_killed(reader);
	return tree_fields_add_points(reader);
}

static const char *argument_at(const json_t *command, size_t index)
{
	return json_string_value(json_array_get(command, index)) ?: "";
}

static bool get_digest(struct reader *reader, const json_t *record, uint64_t *digest)
{
	const json_t *command = json_object_get(record, "command");

	if (json_object_get(record, "command_digest"))
		return field_count(reader, record, "command_digest", digest);
	*digest = 0;
	for (size_t i = 0; i < json_array_size(command); i++)
		*digest = command_digest_add(*digest, argument_at(command, i));
	return true;
}

static bool read_startup(struct reader *reader, const json_t *record)
{
	const json_t *settings = json_object_get(record, "settings");
	const json_t *arguments = json_object_get(record, "command");
	bool is_whole = !json_object_get(record, "command_digest");
	const char *key = NULL;
	struct run *run;
	uint64_t digest;
	char *command;

	if (!get_digest(reader, record, &digest) || !finish_run(reader))
		return false;
	reader->run_line_number = reader->line_number;
	command = json_dumps(arguments, JSON_COMPACT);
	if (json_is_true(json_object_get(settings, "end_to_end")))
		key = profile_command_key(reader->profile, argument_at(arguments, 0), digest,
					  is_whole ? command : NULL);
	profile_add_run(reader->profile, key);
	run = profile_last_run(reader->profile);
	run->baselines_by_line = json_is_true(json_object_get(settings, "baselines_by_line"));
	run->no_pause = json_is_true(json_object_get(settings, "no_pause"));
	run->is_guided = json_is_string(json_object_get(settings, "fixed_line")) ||
			 json_is_string(json_object_get(settings, "fixed_function")) ||
			 json_array_size(json_object_get(settings, "what_if"));
	run->source = profile_intern(reader->profile, reader->name);
	run->command = profile_intern(reader->profile, command);
	run->command_digest = digest;
	run->timestamp_ns = json_integer_value(json_object_get(record, "timestamp_ns"));
	free(command);
	reader->verdicts.checks_rates = !key && json_is_true(json_object_get(record, "checks_rates"));
	reader->builds = key ? builds_new() : NULL;
	read_builds(reader, record, true);
	return true;
}

static bool read_stacks(struct reader *reader, const json_t *record)
{
	uint64_t stacks, unreached;

	if (!field_optional_count(reader, record, "stacks", &stacks) ||
	    !field_optional_count(reader, record, "stacks_unreached", &unreached))
		return false;
	if (unreached > stacks)
		return damaged(reader, "\"stacks_unreached\" must be at most \"stacks\"");
	if ((double)unreached > NOTED_UNREACHED * (double)stacks)
		profile_note(reader->profile, "%s:%zu: %.1f%% of this run's stacks %s %s",
			     reader->name, reader->run_line_number,
			     100 * (double)unreached / (double)stacks,
			     "reached no frame in scope, so that time is in no ranking.",
			     "Widen the scope to take it in.");
	return true;
}

static bool read_runtime(struct reader *reader, const json_t *record)
{
	const json_t *warnings = json_object_get(record, "warnings");

	experiment_events_finish(reader);
	read_builds(reader, record, false);
	for (size_t i = 0; i < json_array_size(warnings); i++) {
		const char *warning = json_string_value(json_array_get(warnings, i));

		if (!warning)
			return damaged(reader, "\"warnings\" must hold strings");
		profile_note(reader->profile, "%s: %s", reader->name, warning);
	}
	return verdict_fields_read(reader, record) && read_stacks(reader, record) &&
	       tree_fields_read(reader, record) &&
	       field_optional_count(reader, record, "rested_ns",
				  &profile_last_run(reader->profile)->rested_ns) &&
	       field_count(reader, record, "duration_ns",
			 &profile_last_run(reader->profile)->duration_ns);
}

static bool read_sampling(struct reader *reader, const json_t *record)
{
	const char *status = field_text(reader, record, "terminal_status");
	uint64_t kept, lost, counter, throttles;

	if (!status || !field_count(reader, record, "sample_record_count", &kept) ||
	    !field_count(reader, record, "lost_samples_count", &lost) ||
	    !field_count(reader, record, "throttle_record_count", &throttles) ||
	    !field_optional_count(reader, record, "loss_counter_value", &counter))
		return false;
	lost = MAX(lost, counter);
	profile_last_run(reader->profile)->lost_samples = lost;
	if (lost) {
		profile_last_run(reader->profile)->kept_share =
			(double)kept / (double)(kept + lost);
		profile_note(reader->profile, "%s:%zu: %" PRIu64 " of %" PRIu64 " %s", reader->name,
			     reader->run_line_number, lost, kept + lost,
			     "samples were lost in this run, so shares of samples are less exact.");
	}
	if (throttles)
		profile_note(reader->profile, "%s:%zu: %s Gains may read low.", reader->name,
			     reader->run_line_number, "the kernel throttled this run's sampling.");
	if (strcmp(status, "complete") != 0)
		profile_note(reader->profile, "%s:%zu: this run did not end cleanly (%s).",
			     reader->name, reader->run_line_number, status);
	return true;
}

static bool read_sample(struct reader *reader, const json_t *record)
{
	uint32_t line = 0;
	uint64_t count;

	if (!field_target(reader, record, "location", &line) ||
	    !field_count(reader, record, "count", &count))
		return false;
	profile_add_samples(reader->profile, line, count);
	return true;
}

static const struct event {
	const char *name;
	bool (*read)(struct reader *reader, const json_t *record);
	unsigned int allowed_stages;
	enum stage next_stage;
	const char *place;
} events[] = {
	{ "throughput", experiment_events_throughput, IN_EXPERIMENT, IN_EXPERIMENT, "after an experiment" },
	{ "experiment", experiment_events_begin, STARTED | IN_EXPERIMENT, IN_EXPERIMENT,
	  "between startup and runtime" },
	{ "latency", experiment_events_latency, IN_EXPERIMENT, IN_EXPERIMENT, "after an experiment" },
	{ "startup", read_startup, ~0U, STARTED, "anywhere" },
	{ "stacks", tree_fields_read, STARTED, STARTED, "after startup, in a run with no experiment" },
	{ "runtime", read_runtime, STARTED | IN_EXPERIMENT, ENDED, "once after each startup" },
	{ "sampling", read_sampling, ENDED, ENDED, "after runtime" },
	{ "sample", read_sample, ENDED, ENDED, "after runtime" },
};

bool events_read(struct reader *reader, const json_t *record)
{
	const char *schema = json_string_value(json_object_get(record, "schema"));
	const char *name;

	if (g_strcmp0(schema, PROFILE_SCHEMA))
		return damaged(reader, "\"schema\" must be \"%s\"", PROFILE_SCHEMA);
	name = field_text(reader, record, "event");
	if (!name)
		return false;
	for (const struct event *event = events; event < events + G_N_ELEMENTS(events); event++) {
		if (strcmp(name, event->name) != 0)
			continue;
		if (!(reader->stage & event->allowed_stages))
			return damaged(reader, "\"%s\" belongs %s", name, event->place);
		reader->wrapped &= event->allowed_stages == IN_EXPERIMENT;
		if (!reader->wrapped && !event->read(reader, record))
			return false;
		if (!reader->wrapped && reader->profile->copy_record)
			reader->profile->copy_record(record, reader->profile->copy_data);
		reader->stage = event->next_stage;
		return true;
	}
	return damaged(reader, "unknown event \"%.40s\"", name);
}

void events_note_cut(struct reader *reader, size_t line_number, bool may_count)
{
	/* Had the line counted a point, that point would seem to have had no visits. */
	if (may_count && reader->nr_visits < reader->profile->points->len)
		reader->nr_visits = 0;
	if (!count_left_out(reader, &reader->profile->left_out.cut_lines, "cut-off lines"))
		return;
	profile_note(reader->profile, "%s:%zu: the last line is cut off, and was left out.",
		     reader->name, line_number);
}

bool events_finish(struct reader *reader)
{
	if (!finish_run(reader))
		return false;
	profile_note_mixed_spin_waits(reader->profile);
	reader->profile->left_out.wrapped_durations += reader->nr_wrapped;
	if (reader->nr_wrapped)
		profile_note(reader->profile, "%s: left out %zu experiment%s %s", reader->name,
			     reader->nr_wrapped, reader->nr_wrapped == 1 ? "" : "s",
			     "whose duration had wrapped below zero.");
	if (reader->stage == BEFORE_RUN)
		profile_note(reader->profile, "%s is empty.", reader->name);
	return true;
}
