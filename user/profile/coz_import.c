// SPDX-License-Identifier: GPL-2.0
#include "profile/coz_import.h"

#include <string.h>

#include "profile/syntax.h"

#define MAX_KEYS	4
/* Far more than Coz writes. The rest of a line of text is not split, which bounds its memory. */
#define MAX_FIELDS	64

/* As JSON, each would take 30 times its size in the file until the run ends. */
struct held_sample {
	struct target target;	/* owns its file */
	json_int_t count;
};

static json_t *value_of(const json_t *record, const char *key)
{
	return json_object_get(record, key);
}

/* What doesn't end in a line's number is a function. The file is a new string. */
static struct target parse_location(const json_t *record, const char *key)
{
	char *file = g_strdup(json_string_value(value_of(record, key)));
	char *colon = strrchr(file, ':');
	guint64 line = 0;

	if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT_MAX, &line, NULL))
		*colon = '\0';
	return (struct target){
		.kind = line ? TARGET_LINE : TARGET_FUNCTION, .name = file, .line = line,
	};
}

static json_t *location_of(const json_t *record, const char *key)
{
	struct target target = parse_location(record, key);
	json_t *object = profile_target_json(&target);

	g_free((char *)target.name);
	return object;
}

/* Takes over @fields. */
static bool emit(struct coz_import *import, const char *event, json_t *fields)
{
	json_auto_t *record = profile_record_new(event);

	json_object_update_new(record, fields);
	return events_read(import->reader, record);
}

static bool start_run(struct coz_import *import, json_int_t time)
{
	import->in_run = true;
	return emit(import, "startup", json_pack("{sIs{sb}}", "timestamp_ns", time, "settings",
						 "baselines_by_line", true));
}

static bool import_startup(struct coz_import *import, const json_t *record)
{
	return coz_import_flush(import) &&
	       start_run(import, json_integer_value(value_of(record, "time")));
}

static bool import_experiment(struct coz_import *import, const json_t *record)
{
	import->runtime_ns = 0;
	import->measured_ns += (double)json_integer_value(value_of(record, "duration"));
	return emit(import, "experiment",
		    json_pack("{sosOsOsO}", "selected", location_of(record, "selected"),
			      "virtual_speedup", value_of(record, "speedup"),
			      "duration_ns", value_of(record, "duration"),
			      "selected_samples", value_of(record, "selected_samples")));
}

static bool import_throughput(struct coz_import *import, const json_t *record)
{
	return emit(import, "throughput", json_pack("{sOsO}", "name", value_of(record, "name"),
						    "delta", value_of(record, "delta")));
}

static bool import_latency(struct coz_import *import, const json_t *record)
{
	json_t *difference = value_of(record, "difference");

	/* Coz may see an end before its begin, and then counts below zero. */
	if (json_real_value(difference) >= 0x1p63 || json_integer_value(difference) < 0)
		return true;
	return emit(import, "latency",
		    json_pack("{sOsOsOsO}", "name", value_of(record, "name"),
			      "arrivals", value_of(record, "arrivals"),
			      "departures", value_of(record, "departures"),
			      "outstanding", difference));
}

static void clear_sample(void *sample)
{
	g_free((char *)((struct held_sample *)sample)->target.name);
}

static GArray *new_samples(void)
{
	GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct held_sample));

	g_array_set_clear_func(samples, clear_sample);
	return samples;
}

static bool import_runtime(struct coz_import *import, const json_t *record)
{
	int64_t time = json_integer_value(value_of(record, "time"));

	/* In mid-run, old versions give the time of the last experiment alone. */
	import->runtime_ns = (double)time >= import->measured_ns / 2 ? time : 0;
	g_clear_pointer(&import->samples, g_array_unref);
	import->samples = new_samples();
	return true;
}

static bool import_samples(struct coz_import *import, const json_t *record)
{
	json_t *count = value_of(record, "count");
	struct held_sample sample = { .count = json_integer_value(count) };

	if (!json_is_integer(count) || sample.count < 0)
		return damaged(import->reader, "\"count\" must be a whole number, 0 or more");
	if (!import->samples)
		import->samples = new_samples();
	sample.target = parse_location(record, "location");
	g_array_append_val(import->samples, sample);
	return true;
}

static const struct type {
	const char *name;
	bool (*import)(struct coz_import *import, const json_t *record);
	const char *text_key;
	const char *number_keys[MAX_KEYS];
} types[] = {
	{ "experiment", import_experiment, "selected",
	  { "speedup", "duration", "selected_samples" } },
	{ "throughput-point", import_throughput, "name", { "delta" } },
	{ "throughput_point", import_throughput, "name", { "delta" } },
	{ "progress-point", import_throughput, "name", { "delta" } },
	{ "latency-point", import_latency, "name", { "arrivals", "departures", "difference" } },
	{ "latency_point", import_latency, "name", { "arrivals", "departures", "difference" } },
	{ "samples", import_samples, "location", { "count" } },
	{ "startup", import_startup, NULL, { "time" } },
	{ "runtime", import_runtime, NULL, { "time" } },
	{ "shutdown", NULL, NULL, { NULL } },
};

static const struct type *type_named(const char *name)
{
	for (size_t i = 0; name && i < G_N_ELEMENTS(types); i++)
		if (g_str_equal(name, types[i].name))
			return &types[i];
	return NULL;
}

static const char *type_of(const json_t *record)
{
	return json_string_value(value_of(record, "type"));
}

/* NULL if all are there, each with the right kind of value. */
static const char *lacking_key(const struct type *type, const json_t *record)
{
	if (type->text_key && !json_is_string(value_of(record, type->text_key)))
		return type->text_key;
	for (const char *const *key = type->number_keys; *key; key++)
		if (!json_is_number(value_of(record, *key)))
			return *key;
	return NULL;
}

bool coz_record_is_whole(const json_t *record)
{
	const struct type *type = type_named(type_of(record));

	return type && !lacking_key(type, record);
}

bool coz_import_record(struct coz_import *import, const json_t *record)
{
	const struct type *type = type_named(type_of(record));
	const char *key = type ? lacking_key(type, record) : NULL;

	if (!type)
		return damaged(import->reader, "Coz has no record \"%.40s\"", type_of(record) ?: "");
	if (key)
		return damaged(import->reader, "\"%s\" needs \"%s\", as %s", type->name, key,
			       key == type->text_key ? "text" : "a number");
	if (!import->in_run && type->import != import_startup && !start_run(import, 0))
		return false;
	return !type->import || type->import(import, record);
}

bool coz_text_is_record(const char *line)
{
	g_autofree char *name = g_strndup(line, strcspn(line, "\t "));

	return type_named(name);
}

static json_t *parse_value(const char *key, const char *text)
{
	gint64 whole;
	double real;
	char *end;

	if (g_str_equal(key, "name") || g_str_equal(key, "selected") || g_str_equal(key, "location"))
		return json_string(text);
	if (g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &whole, NULL))
		return json_integer(whole);
	real = g_ascii_strtod(text, &end);
	return *text && !*end ? json_real(real) : NULL;
}

json_t *coz_text_parse(const char *line)
{
	g_autofree char *valid = g_strchomp(g_utf8_make_valid(line, -1));
	g_auto(GStrv) fields = g_strsplit(valid, "\t", MAX_FIELDS);
	json_t *record = json_object();

	for (char **field = fields + 1; *field; field++) {
		char *equals = strchr(*field, '=');

		if (!equals)
			continue;
		*equals = '\0';
		g_strdelimit(*field, "-", '_');
		json_object_set_new(record, *field, parse_value(*field, equals + 1));
	}
	json_object_set_new(record, "type", json_string(fields[0]));
	return record;
}

static int compare_samples(const void *left, const void *right)
{
	return target_compare(&((const struct held_sample *)left)->target,
			      &((const struct held_sample *)right)->target);
}

static bool emit_sample(struct coz_import *import, const struct held_sample *sample)
{
	return emit(import, "sample",
		    json_pack("{sosI}", "location", profile_target_json(&sample->target),
			      "count", sample->count));
}

static bool emit_ending(struct coz_import *import)
{
	struct profile_sampling sampling = { .loss_counter_status = PROFILE_LOSS_UNSUPPORTED };
	GArray *samples = import->samples;
	json_auto_t *record = NULL;

	for (unsigned int i = 0; i < samples->len; i++)
		sampling.record_count += g_array_index(samples, struct held_sample, i).count;
	sampling.sample_record_count = sampling.record_count;
	record = profile_sampling_json(&sampling);
	if (!emit(import, "runtime", json_pack("{sI}", "duration_ns", import->runtime_ns)) ||
	    !events_read(import->reader, record))
		return false;
	g_array_sort(samples, compare_samples);
	for (unsigned int i = 0; i < samples->len; i++)
		if (!emit_sample(import, &g_array_index(samples, struct held_sample, i)))
			return false;
	return true;
}

bool coz_import_flush(struct coz_import *import)
{
	bool ok = !import->samples || emit_ending(import);

	coz_import_clear(import);
	return ok;
}

void coz_import_clear(struct coz_import *import)
{
	g_clear_pointer(&import->samples, g_array_unref);
	*import = (struct coz_import){ .reader = import->reader };
}
