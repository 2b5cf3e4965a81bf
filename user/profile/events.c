// SPDX-License-Identifier: GPL-2.0
#include "profile/events.h"

#include <coz_abi.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "profile/command.h"

/* The report tells of stacks with no frame in scope once they are over this share. */
#define NOTED_UNREACHED 0.05
/* Of killed runs, and of cut lines. A note takes more memory than the run that it is about. */
#define MAX_LIKE_NOTES 100

bool damaged(struct reader *reader, const char *format, ...)
{
	g_autofree char *cause = NULL;
	va_list arguments;

	va_start(arguments, format);
	cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return error_set(reader->err, ERROR_DAMAGED, "%s:%zu: %s\n%s", reader->name,
			 reader->line_number, cause, reader->stage == BEFORE_RUN ?
			 "Give a profile from cozctl or from Coz, in UTF-8." :
			 "Mend or delete that line, or record the profile again.");
}

static bool get_count(struct reader *reader, const json_t *record, const char *key, uint64_t *count)
{
	const json_t *value = json_object_get(record, key);

	*count = json_integer_value(value);
	if (!json_is_integer(value) || json_integer_value(value) < 0)
		return damaged(reader, "\"%s\" must be a whole number, 0 or more", key);
	return true;
}

/* An absent or null key counts 0. */
static bool get_optional_count(struct reader *reader, const json_t *record, const char *key,
			       uint64_t *count)
{
	const json_t *value = json_object_get(record, key);

	*count = 0;
	return !value || json_is_null(value) || get_count(reader, record, key, count);
}

static const char *get_text(struct reader *reader, const json_t *record, const char *key)
{
	const char *text = json_string_value(json_object_get(record, key));

	if (!text)
		damaged(reader, "\"%s\" must be a string", key);
	return text;
}

static bool to_target(struct reader *reader, const json_t *object, const char *key,
		      uint32_t *number)
{
	struct target target;
	const char *fault;

	if (!json_is_object(object))
		return damaged(reader, "\"%s\" must be an object with a file and a line", key);
	fault = profile_target_parse(object, &target);
	if (fault)
		return damaged(reader, "%s", fault);
	*number = profile_target_number(reader->profile, &target);
	if (reader->builds)
		builds_add(reader->builds, target.object, target.build_id ?: target.checksum, true);
	return true;
}

static bool get_target(struct reader *reader, const json_t *record, const char *key,
		       uint32_t *number)
{
	return to_target(reader, json_object_get(record, key), key, number);
}

static bool to_point(struct reader *reader, const char *name, uint32_t *number)
{
	*number = profile_point_number(reader->profile, name);
	return *number < PROFILE_MAX_POINTS ||
	       error_set(reader->err, ERROR_FAILED,
			 "%s:%zu: over the limit of %d progress points\n%s", reader->name,
			 reader->line_number, PROFILE_MAX_POINTS,
			 "Report on fewer runs at a time.");
}

/* An absent key gives NULL, which has no elements. */
static bool get_optional_array(struct reader *reader, const json_t *record, const char *key,
			       const json_t **array)
{
	*array = json_object_get(record, key);
	return !*array || json_is_array(*array) || damaged(reader, "\"%s\" must be an array", key);
}

static bool read_points(struct reader *reader, const json_t *record, const char *key,
			struct point_set *points)
{
	const json_t *names;
	uint32_t point;

	if (!get_optional_array(reader, record, key, &names))
		return false;
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (!name)
			return damaged(reader, "\"%s\" must hold strings", key);
		if (!to_point(reader, name, &point))
			return false;
		point_set_add(points, point);
	}
	return true;
}

static bool read_untrusted_latency(struct reader *reader, const json_t *object)
{
	const char *name = json_string_value(json_object_get(object, "name"));
	const char *reason = json_string_value(json_object_get(object, "reason"));
	uint32_t point;

	if (!name)
		return damaged(reader, "\"untrusted_latencies\" must hold objects with a name");
	if (!to_point(reader, name, &point))
		return false;
	point_set_add(&reader->verdicts.untrusted_latencies, point);
	profile_note(reader->profile, "%s:%zu: this run's latency of %s %s: %s", reader->name,
		     reader->run_line_number, name, PROFILE_UNTRUSTED_TEXT,
		     reason ?: "its begins and ends don't match. Name every end of a request.");
	return true;
}

static bool read_verdicts(struct reader *reader, const json_t *record)
{
	struct run_verdicts *verdicts = &reader->verdicts;
	const json_t *targets, *latencies;
	uint32_t target = 0;

	if (!read_points(reader, record, "rate_limited", &verdicts->rate_limited) ||
	    !read_points(reader, record, "not_rate_limited", &verdicts->not_rate_limited) ||
	    !get_optional_array(reader, record, "untrusted_latencies", &latencies) ||
	    !get_optional_array(reader, record, "spin_waits", &targets))
		return false;
	for (size_t i = 0; i < json_array_size(latencies); i++)
		if (!read_untrusted_latency(reader, json_array_get(latencies, i)))
			return false;
	for (size_t i = 0; i < json_array_size(targets); i++) {
		if (!to_target(reader, json_array_get(targets, i), "spin_waits", &target))
			return false;
		run_verdicts_add_spin_wait(verdicts, reader->profile, target);
	}
	return true;
}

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

static bool read_tree(struct reader *reader, const json_t *record)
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

static void finish_tree(struct reader *reader)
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

/* At the end of a run, so that points keep the order that its experiments gave them. */
static bool add_points_of_paths(struct reader *reader)
{
	const struct paths *paths = call_tree_paths(reader->profile->tree);
	uint32_t number;

	for (; reader->nr_paths < paths_size(paths); reader->nr_paths++)
		if (!to_point(reader, paths_at(paths, reader->nr_paths).point, &number))
			return false;
	return true;
}

static bool is_counted(const struct reader *reader, uint32_t point)
{
	for (size_t i = 0; i < reader->nr_visits; i++) {
		if (reader->visits[i].id == point)
			return true;
	}
	return false;
}

static void finish_experiment(struct reader *reader)
{
	/* Other profilers write no throughput line for a latency point's ends. */
	for (size_t i = 0; i < reader->nr_latencies; i++) {
		struct count ends = { reader->latencies[i].point, reader->latencies[i].departures };

		if (ends.value && !is_counted(reader, ends.id))
			reader->visits[reader->nr_visits++] = ends;
	}
	profile_add_experiment(reader->profile, &reader->experiment, reader->visits,
			       reader->nr_visits);
	for (size_t i = 0; reader->nr_visits && i < reader->nr_latencies; i++)
		profile_add_latency(reader->profile, &reader->latencies[i]);
	run_verdicts_note_visits(&reader->verdicts, reader->profile, reader->visits,
				 reader->nr_visits);
	reader->nr_visits = 0;
	reader->nr_latencies = 0;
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
	finish_experiment(reader);
	finish_tree(reader);
	if (reader->stage != BEFORE_RUN)
		run_verdicts_apply(&reader->verdicts, reader->profile);
	if (reader->builds)
		profile_settle_cohort(reader->profile, g_steal_pointer(&reader->builds));
	note_if_killed(reader);
	return add_points_of_paths(reader);
}

static const char *argument_at(const json_t *command, size_t index)
{
	return json_string_value(json_array_get(command, index)) ?: "";
}

static bool get_digest(struct reader *reader, const json_t *record, uint64_t *digest)
{
	const json_t *command = json_object_get(record, "command");

	if (json_object_get(record, "command_digest"))
		return get_count(reader, record, "command_digest", digest);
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

static bool read_experiment(struct reader *reader, const json_t *record)
{
	const json_t *value = json_object_get(record, "virtual_speedup");
	struct experiment *next = &reader->experiment;
	double speedup = json_number_value(value);
	uint64_t duration, overdrawn;

	finish_experiment(reader);
	/* Other profilers write a time below zero as an unsigned number, too large to be an integer. */
	reader->wrapped = json_real_value(json_object_get(record, "duration_ns")) >= 0x1p63;
	reader->nr_wrapped += reader->wrapped;
	if (reader->wrapped)
		return true;
	if (!json_is_number(value) || speedup < 0 || speedup > 1)
		return damaged(reader, "\"virtual_speedup\" must be a number from 0 to 1");
	if (!get_target(reader, record, "selected", &next->target) ||
	    !get_count(reader, record, "duration_ns", &duration) ||
	    !get_count(reader, record, "selected_samples", &next->selected_samples) ||
	    !get_optional_count(reader, record, "real_duration_ns", &next->real_duration_ns) ||
	    !get_optional_count(reader, record, "start_ns", &next->start_ns) ||
	    !get_optional_count(reader, record, "paused_ns", &next->paused_ns) ||
	    !get_optional_count(reader, record, "selected_ns", &next->selected_ns) ||
	    !get_optional_count(reader, record, "sampled_ns", &next->sampled_ns) ||
	    !get_optional_count(reader, record, "deep_ns", &next->deep_ns) ||
	    !get_optional_count(reader, record, "waited_ns", &next->waited_ns) ||
	    !get_optional_count(reader, record, "throttled_ns", &next->throttled_ns) ||
	    !get_optional_count(reader, record, "queued_ns", &next->queued_ns) ||
	    !get_optional_count(reader, record, "spinning_ns", &next->spinning_ns) ||
	    !get_optional_count(reader, record, "overhead_ns", &next->overhead_ns) ||
	    !get_optional_count(reader, record, "overdrawn_ns", &overdrawn))
		return false;
	next->has_pauses = json_is_integer(json_object_get(record, "paused_ns"));
	next->speedup = lround(speedup * PROFILE_SPEEDUP_SCALE);
	next->duration_ns = (int64_t)duration - (int64_t)overdrawn;
	return read_verdicts(reader, record) && read_tree(reader, record);
}

static bool read_throughput(struct reader *reader, const json_t *record)
{
	const char *name = get_text(reader, record, "name");
	struct count visits;

	if (!name || !get_count(reader, record, "delta", &visits.value))
		return false;
	if (!visits.value)
		return true;
	if (!to_point(reader, name, &visits.id))
		return false;
	if (is_counted(reader, visits.id))
		return damaged(reader, "a point is counted twice in one experiment");
	reader->visits[reader->nr_visits++] = visits;
	return true;
}

static bool read_histogram(struct reader *reader, const json_t *pairs, struct latency *latency)
{
	GArray *buckets = reader->profile->buckets;
	struct count bucket = { 0 };

	if (pairs && !json_is_array(pairs) && !json_is_null(pairs))
		return damaged(reader, "\"histogram\" must be an array");
	latency->buckets.first = buckets->len;
	for (size_t i = 0; i < json_array_size(pairs); i++, bucket.id++) {
		json_int_t floor_ns, count;

		if (json_unpack(json_array_get(pairs, i), "[II!]", &floor_ns, &count) || count < 0)
			return damaged(reader,
				       "\"histogram\" must hold pairs of a time and a count");
		while (bucket.id < COZ_LATENCY_BUCKETS &&
		       COZ_BUCKET_FLOOR_NS(bucket.id) != (uint64_t)floor_ns)
			bucket.id++;
		if (bucket.id == COZ_LATENCY_BUCKETS)
			return damaged(reader, "\"histogram\" must name buckets by their %s",
				       "starts, in ascending order");
		bucket.value = count;
		latency->timed += (double)count;
		g_array_append_val(buckets, bucket);
	}
	latency->buckets.end = buckets->len;
	return true;
}

static bool read_flight(struct reader *reader, const json_t *record, int64_t *flight_ns)
{
	const json_t *value = json_object_get(record, "flight_ns");
	uint64_t outstanding;

	if (!get_count(reader, record, "outstanding", &outstanding))
		return false;
	*flight_ns = json_integer_value(value);
	if (value)
		return json_is_integer(value) ||
		       damaged(reader, "\"flight_ns\" must be a whole number");
	profile_note(reader->profile, "%s: %s", reader->name,
		     "latency is rough: requests in flight were counted only as experiments ended.");
	return !__builtin_mul_overflow(outstanding, reader->experiment.duration_ns, flight_ns) ||
	       damaged(reader, "\"outstanding\" is too large to be true");
}

static bool read_latency(struct reader *reader, const json_t *record)
{
	const char *name = get_text(reader, record, "name");
	struct latency latency = { 0 };

	if (!name || !get_count(reader, record, "departures", &latency.departures) ||
	    !read_flight(reader, record, &latency.flight_ns) ||
	    !read_histogram(reader, json_object_get(record, "histogram"), &latency) ||
	    !to_point(reader, name, &latency.point))
		return false;
	for (size_t i = 0; i < reader->nr_latencies; i++) {
		if (reader->latencies[i].point == latency.point)
			return damaged(reader, "a latency is given twice in one experiment");
	}
	reader->latencies[reader->nr_latencies++] = latency;
	return true;
}

static bool read_stacks(struct reader *reader, const json_t *record)
{
	uint64_t stacks, unreached;

	if (!get_optional_count(reader, record, "stacks", &stacks) ||
	    !get_optional_count(reader, record, "stacks_unreached", &unreached))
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

	finish_experiment(reader);
	read_builds(reader, record, false);
	for (size_t i = 0; i < json_array_size(warnings); i++) {
		const char *warning = json_string_value(json_array_get(warnings, i));

		if (!warning)
			return damaged(reader, "\"warnings\" must hold strings");
		profile_note(reader->profile, "%s: %s", reader->name, warning);
	}
	return read_verdicts(reader, record) && read_stacks(reader, record) &&
	       read_tree(reader, record) &&
	       get_optional_count(reader, record, "rested_ns",
				  &profile_last_run(reader->profile)->rested_ns) &&
	       get_count(reader, record, "duration_ns",
			 &profile_last_run(reader->profile)->duration_ns);
}

static bool read_sampling(struct reader *reader, const json_t *record)
{
	const char *status = get_text(reader, record, "terminal_status");
	uint64_t kept, lost, counter, throttles;

	if (!status || !get_count(reader, record, "sample_record_count", &kept) ||
	    !get_count(reader, record, "lost_samples_count", &lost) ||
	    !get_count(reader, record, "throttle_record_count", &throttles) ||
	    !get_optional_count(reader, record, "loss_counter_value", &counter))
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

	if (!get_target(reader, record, "location", &line) ||
	    !get_count(reader, record, "count", &count))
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
	{ "throughput", read_throughput, IN_EXPERIMENT, IN_EXPERIMENT, "after an experiment" },
	{ "experiment", read_experiment, STARTED | IN_EXPERIMENT, IN_EXPERIMENT,
	  "between startup and runtime" },
	{ "latency", read_latency, IN_EXPERIMENT, IN_EXPERIMENT, "after an experiment" },
	{ "startup", read_startup, ~0U, STARTED, "anywhere" },
	{ "stacks", read_tree, STARTED, STARTED, "after startup, in a run with no experiment" },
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
	name = get_text(reader, record, "event");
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
