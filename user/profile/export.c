// SPDX-License-Identifier: GPL-2.0
#include "profile/export.h"

#include "base/text.h"
#include "profile/reader.h"

#define MAX_KEYS	4
#define CALLER_EXCESS	1.1

struct export {
	enum export_format format;
	FILE *out;
};

/* Coz has nothing for the events and keys that aren't here. */
static const struct translation {
	const char *event;
	const char *type;
	const char *keys[MAX_KEYS][2];	/* ours, and Coz's */
} translations[] = {
	{ "startup", "startup", { { "timestamp_ns", "time" } } },
	{ "experiment", "experiment",
	  { { "selected", "selected" }, { "virtual_speedup", "speedup" },
	    { "duration_ns", "duration" }, { "selected_samples", "selected_samples" } } },
	{ "throughput", "throughput-point", { { "name", "name" }, { "delta", "delta" } } },
	{ "latency", "latency-point",
	  { { "name", "name" }, { "arrivals", "arrivals" }, { "departures", "departures" },
	    { "outstanding", "difference" } } },
	{ "runtime", "runtime", { { "duration_ns", "time" } } },
	{ "sample", "samples", { { "location", "location" }, { "count", "count" } } },
};

static json_t *translate_value(json_t *value)
{
	struct target target = { 0 };
	g_autofree char *name = NULL;

	if (json_unpack(value, "{sssi}", "file", &target.name, "line", &target.line))
		return json_is_string(value) || json_is_number(value) ? json_incref(value) :
									 json_integer(0);
	target.kind = target.line ? TARGET_LINE : TARGET_FUNCTION;
	name = target_spelling(&target);
	return json_string(name);
}

static json_t *translate(const json_t *record)
{
	const char *event = json_string_value(json_object_get(record, "event"));

	for (size_t i = 0; i < G_N_ELEMENTS(translations); i++) {
		const struct translation *translation = &translations[i];
		json_t *theirs;

		if (!g_str_equal(event, translation->event))
			continue;
		theirs = json_pack("{ss}", "type", translation->type);
		for (size_t k = 0; k < MAX_KEYS && translation->keys[k][0]; k++)
			json_object_set_new(theirs, translation->keys[k][1],
				translate_value(json_object_get(record, translation->keys[k][0])));
		return theirs;
	}
	return NULL;
}

/* The text format has no escapes, so a name's tabs and line breaks are spelled out. */
static void write_field(FILE *out, const char *key, const json_t *value)
{
	g_autofree char *dashed = g_strdelimit(g_strdup(key), "_", '-');
	g_autofree char *text = NULL;

	fprintf(out, "\t%s=", dashed);
	if (!json_is_string(value)) {
		json_dumpf(value, out, PROFILE_DUMP_FLAGS | JSON_ENCODE_ANY);
		return;
	}
	text = text_for_terminal(json_string_value(value));
	fputs(text, out);
}

static void write_text(FILE *out, json_t *record)
{
	const char *key;
	json_t *value;

	json_object_foreach(record, key, value) {
		if (g_str_equal(key, "type"))
			fputs(json_string_value(value), out);
		else
			write_field(out, key, value);
	}
}

static void write_record(const json_t *record, void *data)
{
	const struct export *export = data;
	json_auto_t *theirs = export->format == EXPORT_V1 ? NULL : translate(record);

	if (export->format != EXPORT_V1 && !theirs)
		return;
	if (export->format == EXPORT_COZ)
		write_text(export->out, theirs);
	else
		json_dumpf(theirs ?: record, export->out, PROFILE_DUMP_FLAGS | JSON_ENSURE_ASCII);
	fputc('\n', export->out);
}

/* Whether a target that was tried has much more time with its callees than it is charged. */
static bool has_callers(const struct profile *profile)
{
	g_autofree double *excess = g_new0(double, profile->targets->len);
	const struct count *totals = (const void *)profile->totals->data;
	const struct count *samples = (const void *)profile->samples->data;

	for (unsigned int i = 0; i < profile->totals->len; i++)
		excess[totals[i].id] += (double)totals[i].value;
	for (unsigned int i = 0; i < profile->samples->len; i++)
		excess[samples[i].id] -= CALLER_EXCESS * (double)samples[i].value;
	for (unsigned int i = 0; i < profile->targets->len; i++)
		if (excess[i] > 0)
			return true;
	return false;
}

static bool has_doubtful_points(const struct profile *profile)
{
	for (uint32_t point = 0; point < profile->points->len; point++)
		if (profile->untrusted_runs[point] || profile_rate_is_unchecked(profile, point))
			return true;
	return false;
}

bool profile_export(struct profile *profile, const char *const *paths, enum export_format format,
		    FILE *out, GError **err)
{
	struct export export = { format, out };
	bool ok;

	profile->copy_record = write_record;
	profile->copy_data = &export;
	ok = profile_read_files(profile, paths, err);
	profile->copy_record = NULL;
	profile->copy_data = NULL;
	if (format == EXPORT_V1)
		return ok;
	if (profile_has_verdicts(profile))
		profile_note(profile, "Coz's formats can't mark a spin-wait or a rate-limited %s",
			     "point, so its viewer will show gains for them that are false.");
	if (has_doubtful_points(profile))
		profile_note(profile, "Coz's formats can't mark an untrusted latency or an %s",
			     "unchecked rate, so its viewer will show gains that may be false.");
	if (has_callers(profile))
		profile_note(profile, "Coz's formats keep no stacks, so its viewer will %s",
			     "show too small a gain for code that calls other code.");
	if (profile_has_no_pause_run(profile))
		profile_note(profile, "Coz's formats keep no critical path, so its viewer will %s",
			     "show nothing of a run with --no-pause.");
	if (profile->latencies->len)
		profile_note(profile, "Coz's formats keep only the requests in flight as each %s",
			     "experiment ended, so latency will be rough.");
	return ok;
}
