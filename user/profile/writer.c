// SPDX-License-Identifier: GPL-2.0
#include "profile/writer.h"

#include <coz_abi.h>

#include "base/error.h"
#include "profile/output.h"
#include "profile/syntax.h"
#include "profile/tree_writer.h"

/* A list of objects stops at either, so that its record stays readable. */
#define MAX_LISTED_OBJECTS	150000
#define MAX_LISTED_BYTES	(PROFILE_MAX_LINE_BYTES / 8 * 7)

struct profile_writer {
	struct output output;
	bool is_kept;
	struct tree_writer *tree;	/* NULL until a tree is written */
	uint64_t nr_pieces;
};

/* Adds a record to @batch, which owns it. Keys are written in the order in which they are set. */
static json_t *add_record(json_t *batch, const char *event)
{
	json_t *record = profile_record_new(event);

	json_array_append_new(batch, record);
	return record;
}

static void set_text(json_t *record, const char *key, const char *text)
{
	json_object_set_new(record, key, syntax_string(text));
}

static void set_texts(json_t *record, const char *key, const char *const *texts)
{
	json_t *array = json_array();

	for (; texts && *texts; texts++)
		json_array_append_new(array, syntax_string(*texts));
	json_object_set_new(record, key, array);
}

static void set_location(json_t *record, const char *key, const struct target *target)
{
	json_object_set_new(record, key, profile_target_json(target));
}

static void set_untrusted(json_t *record, const struct profile_verdicts *verdicts)
{
	json_t *array = json_array();

	for (size_t i = 0; verdicts->untrusted_latencies[i]; i++) {
		json_t *object = json_object();

		set_text(object, "name", verdicts->untrusted_latencies[i]);
		if (verdicts->untrusted_reasons)
			set_text(object, "reason", verdicts->untrusted_reasons[i]);
		json_array_append_new(array, object);
	}
	json_object_set_new(record, "untrusted_latencies", array);
}

static void set_verdicts(json_t *record, const struct profile_verdicts *verdicts)
{
	json_t *lines;

	if (verdicts->rate_limited && *verdicts->rate_limited)
		set_texts(record, "rate_limited", verdicts->rate_limited);
	if (verdicts->not_rate_limited && *verdicts->not_rate_limited)
		set_texts(record, "not_rate_limited", verdicts->not_rate_limited);
	if (verdicts->untrusted_latencies && *verdicts->untrusted_latencies)
		set_untrusted(record, verdicts);
	if (!verdicts->nr_spin_waits)
		return;
	lines = json_array();
	for (size_t i = 0; i < verdicts->nr_spin_waits; i++)
		json_array_append_new(lines, profile_target_json(&verdicts->spin_waits[i]));
	json_object_set_new(record, "spin_waits", lines);
}

static void set_objects(json_t *record, const struct profile_object *objects, size_t count)
{
	json_t *array = json_array();
	size_t size = 0, i;

	for (i = 0; i < MIN(count, MAX_LISTED_OBJECTS) && size < MAX_LISTED_BYTES; i++) {
		json_t *object = json_object();

		set_text(object, "path", objects[i].path);
		set_text(object, "build_id", objects[i].build_id);
		size += json_dumpb(object, NULL, 0, PROFILE_DUMP_FLAGS) + strlen(",");
		json_array_append_new(array, object);
	}
	json_object_set_new(record, "objects", array);
	if (i < count)
		syntax_set_count(record, "unlisted_objects", count - i);
}

static int append_dumped(const char *bytes, size_t length, void *text)
{
	g_string_append_len(text, bytes, (gssize)length);
	return 0;
}

/* @piece is the JSON of the first record's tree, or NULL. */
static bool write_batch(struct profile_writer *writer, const json_t *batch, const char *piece,
			GError **err)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < json_array_size(batch); i++) {
		size_t start = text->len;
		int failed = json_dump_callback(json_array_get(batch, i), append_dumped, text,
						PROFILE_DUMP_FLAGS);

		if (!failed && !i && piece)
			g_string_append_printf(g_string_truncate(text, text->len - strlen("}")),
					       ",\"tree\":%s}", piece);
		if (failed || text->len - start > PROFILE_MAX_LINE_BYTES ||
		    syntax_is_too_dense(text->str + start, text->len - start))
			return error_set(err, ERROR_FAILED,
					 "a record of the profile would be too large to read\n%s",
					 "Shorten the command line.");
		g_string_append_c(text, '\n');
	}
	return output_append(&writer->output, text, err);
}

void profile_writer_prepare_tree(struct profile_writer *writer, const struct call_tree *tree)
{
	if (!writer->tree)
		writer->tree = tree_writer_new();
	tree_writer_prepare(writer->tree, tree);
}

/* The batch's first record carries what is new in @tree. */
static bool write_with_tree(struct profile_writer *writer, const json_t *batch,
			    const struct call_tree *tree, GError **err)
{
	g_autofree char *piece = NULL;

	if (tree) {
		profile_writer_prepare_tree(writer, tree);
		piece = tree_writer_piece(writer->tree, tree, writer->nr_pieces);
	}
	if (!write_batch(writer, batch, piece, err))
		return false;
	if (piece)
		tree_writer_commit(writer->tree, tree);
	writer->nr_pieces += !!piece;
	return true;
}

void profile_writer_forget_tree(struct profile_writer *writer)
{
	g_clear_pointer(&writer->tree, tree_writer_free);
}

struct profile_writer *profile_writer_open(const char *path, GError **err)
{
	struct profile_writer *writer = g_new0(struct profile_writer, 1);

	if (output_open(&writer->output, path, err))
		return writer;
	g_free(writer);
	return NULL;
}

struct profile_writer *profile_writer_to_sink(void (*sink)(const GString *records, void *data),
					      void *data)
{
	struct profile_writer writer = { .output = { .sink = sink, .sink_data = data } };

	return g_memdup2(&writer, sizeof(writer));
}

bool profile_write_startup(struct profile_writer *writer, const struct profile_startup *startup,
			   GError **err)
{
	json_auto_t *batch = json_array();
	json_t *record = add_record(batch, "startup");
	json_t *targets = json_array();

	for (size_t i = 0; i < startup->nr_targets; i++)
		json_array_append_new(targets, json_integer(startup->targets[i]));
	syntax_set_count(record, "timestamp_ns", startup->timestamp_ns);
	set_texts(record, "command", startup->command);
	if (startup->command_digest)
		syntax_set_count(record, "command_digest", *startup->command_digest);
	json_object_set_new(record, "targets", targets);
	json_object_set_new(record, "settings",
			    startup->settings ? json_incref(startup->settings) : json_object());
	if (startup->checks_rates)
		json_object_set_new(record, "checks_rates", json_true());
	set_objects(record, startup->objects, startup->nr_objects);
	return write_batch(writer, batch, NULL, err);
}

static void add_experiment(json_t *batch, const struct profile_experiment *experiment)
{
	json_t *record = add_record(batch, "experiment");

	set_location(record, "selected", &experiment->selected);
	json_object_set_new(record, "virtual_speedup", json_real(experiment->virtual_speedup));
	syntax_set_count(record, "duration_ns", MAX(experiment->duration_ns, 0));
	syntax_set_count(record, "selected_samples", experiment->selected_samples);
	syntax_set_count(record, "real_duration_ns", experiment->real_duration_ns);
	syntax_set_count(record, "start_ns", experiment->start_ns);
	syntax_set_count(record, "selected_ns", experiment->selected_ns);
	syntax_set_count(record, "sampled_ns", experiment->sampled_ns);
	syntax_set_count(record, "paused_ns", experiment->paused_ns);
	/* The format's durations are unsigned, but sums would be biased without the sign. */
	if (experiment->duration_ns < 0)
		syntax_set_count(record, "overdrawn_ns", -(uint64_t)experiment->duration_ns);
	if (experiment->deep_ns)
		syntax_set_count(record, "deep_ns", experiment->deep_ns);
	if (experiment->waited_ns)
		syntax_set_count(record, "waited_ns", experiment->waited_ns);
	if (experiment->spinning_ns)
		syntax_set_count(record, "spinning_ns", experiment->spinning_ns);
	if (experiment->overhead_ns)
		syntax_set_count(record, "overhead_ns", experiment->overhead_ns);
	if (experiment->is_partly_seen)
		json_object_set_new(record, "partly_seen", json_true());
	if (experiment->in_lockstep)
		json_object_set_new(record, "lockstep", json_true());
	if (experiment->queued_ns)
		syntax_set_count(record, "queued_ns", experiment->queued_ns);
	if (experiment->throttled_ns)
		syntax_set_count(record, "throttled_ns", experiment->throttled_ns);
	set_verdicts(record, &experiment->verdicts);
}

static json_t *describe_histogram(const uint32_t *histogram)
{
	json_t *pairs = json_array();

	for (unsigned int i = 0; i < COZ_LATENCY_BUCKETS; i++) {
		json_int_t floor_ns = COZ_BUCKET_FLOOR_NS(i), count = histogram[i];

		if (count)
			json_array_append_new(pairs, json_pack("[II]", floor_ns, count));
	}
	return pairs;
}

static void add_latency(json_t *batch, const struct profile_latency *latency)
{
	json_t *record;

	if (!latency->arrivals && !latency->departures && !latency->outstanding)
		return;
	record = add_record(batch, "latency");
	set_text(record, "name", latency->name);
	syntax_set_count(record, "arrivals", latency->arrivals);
	syntax_set_count(record, "departures", latency->departures);
	syntax_set_count(record, "outstanding", latency->outstanding);
	json_object_set_new(record, "flight_ns", json_integer(latency->flight_ns));
	if (latency->histogram)
		json_object_set_new(record, "histogram", describe_histogram(latency->histogram));
}

bool profile_write_experiment(struct profile_writer *writer,
			      const struct profile_experiment *experiment, GError **err)
{
	json_auto_t *batch = json_array();

	add_experiment(batch, experiment);
	for (size_t i = 0; i < experiment->nr_points; i++) {
		json_t *record;

		if (!experiment->points[i].delta)
			continue;
		record = add_record(batch, "throughput");
		set_text(record, "name", experiment->points[i].name);
		syntax_set_count(record, "delta", experiment->points[i].delta);
	}
	for (size_t i = 0; i < experiment->nr_latencies; i++)
		add_latency(batch, &experiment->latencies[i]);
	if (!write_with_tree(writer, batch, experiment->tree, err))
		return false;
	writer->is_kept = true;
	return true;
}

bool profile_write_tree(struct profile_writer *writer, const struct call_tree *tree, GError **err)
{
	json_auto_t *batch = json_array();

	add_record(batch, "stacks");
	if (!write_with_tree(writer, batch, tree, err))
		return false;
	writer->is_kept = true;
	return true;
}

static int compare_samples(const void *left, const void *right)
{
	const struct target *a = &((const struct profile_sample *)left)->target;
	const struct target *b = &((const struct profile_sample *)right)->target;

	return target_compare(a, b);
}

static void add_samples(json_t *batch, const struct profile_sample *samples, size_t count)
{
	g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(*samples));

	g_array_append_vals(sorted, samples, count);
	g_array_sort(sorted, compare_samples);
	for (size_t i = 0; i < count; i++) {
		const struct profile_sample *one = &g_array_index(sorted, struct profile_sample, i);
		json_t *record;

		if (!one->count)
			continue;
		record = add_record(batch, "sample");
		set_location(record, "location", &one->target);
		syntax_set_count(record, "count", one->count);
	}
}

bool profile_write_ending(struct profile_writer *writer, const struct profile_ending *ending,
			  GError **err)
{
	json_auto_t *batch = json_array();
	json_t *record = add_record(batch, "runtime");

	syntax_set_count(record, "duration_ns", ending->duration_ns);
	set_objects(record, ending->objects, ending->nr_objects);
	set_texts(record, "warnings", ending->warnings);
	set_verdicts(record, &ending->verdicts);
	syntax_set_count(record, "missed_members", ending->missed_members);
	if (ending->rested_ns)
		syntax_set_count(record, "rested_ns", ending->rested_ns);
	if (ending->stacks) {
		syntax_set_count(record, "stacks", ending->stacks);
		syntax_set_count(record, "stacks_unreached", ending->stacks_unreached);
	}
	json_array_append_new(batch, profile_sampling_json(&ending->sampling));
	add_samples(batch, ending->samples, ending->nr_samples);
	return write_with_tree(writer, batch, ending->tree, err);
}

bool profile_write_samples(struct profile_writer *writer, const struct profile_sample *samples,
			   size_t count, GError **err)
{
	json_auto_t *batch = json_array();

	add_samples(batch, samples, count);
	return write_batch(writer, batch, NULL, err);
}

bool profile_writer_close(struct profile_writer *writer, GError **err)
{
	bool closed = !writer || output_close(&writer->output, writer->is_kept, err);

	if (writer)
		profile_writer_forget_tree(writer);
	g_free(writer);
	return closed;
}
