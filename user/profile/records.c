// SPDX-License-Identifier: GPL-2.0
#include "profile/records.h"

#include <glib.h>

#include "profile/syntax.h"

static const char *const loss_counter_names[] = {
	[PROFILE_LOSS_AVAILABLE] = "available",
	[PROFILE_LOSS_UNSUPPORTED] = "unsupported",
	[PROFILE_LOSS_READ_FAILED] = "read_failed",
};

static const char *const terminal_names[] = {
	[PROFILE_COMPLETE] = "complete",
	[PROFILE_NOT_STARTED] = "not_started",
	[PROFILE_STOP_FAILED] = "stop_failed",
	[PROFILE_DRAIN_FAILED] = "drain_failed",
};

static void set_if_known(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, syntax_string(text));
}

/* The format has only files and lines, so any other target is a file of its spelling, at line 0. */
json_t *profile_target_json(const struct target *target)
{
	g_autofree char *spelling = target->kind == TARGET_LINE ? NULL : target_spelling(target);
	json_t *object = json_pack("{sosI}", "file", syntax_string(spelling ?: target->name),
				   "line", (json_int_t)target->line);

	set_if_known(object, "object", target->object);
	set_if_known(object, "build_id", target->build_id);
	set_if_known(object, "checksum", target->checksum);
	if (target->kind != TARGET_LINE && target->kind != TARGET_FUNCTION)
		set_if_known(object, "kind", target_kind_name(target->kind));
	return object;
}

/* A kind that a later release has added is read as an earlier release would: as a function. */
static void take_kind(struct target *target, enum target_kind kind)
{
	const char *name;

	if (kind == TARGET_CALL) {
		target->kind = kind;
	} else if (kind == target_kind_by_prefix(target->name, &name)) {
		target->kind = kind;
		target->name = name;
	}
}

/* An absent or null key gives NULL. */
static bool get_optional_text(const json_t *object, const char *key, const char **text)
{
	const json_t *value = json_object_get(object, key);

	*text = json_string_value(value);
	return *text || !value || json_is_null(value);
}

const char *profile_target_parse(const json_t *object, struct target *target)
{
	const json_t *line = json_object_get(object, "line");
	const char *kind;

	target->name = json_string_value(json_object_get(object, "file"));
	if (!target->name)
		return "\"file\" must be a string";
	if (!json_is_integer(line) || json_integer_value(line) < 0)
		return "\"line\" must be a whole number, 0 or more";
	if (json_integer_value(line) > UINT32_MAX)
		return "\"line\" must be at most 4294967295";
	if (!get_optional_text(object, "object", &target->object))
		return "\"object\" must be a string";
	if (!get_optional_text(object, "build_id", &target->build_id))
		return "\"build_id\" must be a string";
	if (!get_optional_text(object, "checksum", &target->checksum))
		return "\"checksum\" must be a string";
	if (!get_optional_text(object, "kind", &kind))
		return "\"kind\" must be a string";
	target->line = json_integer_value(line);
	target->kind = target->line ? TARGET_LINE : TARGET_FUNCTION;
	if (!target->line && kind)
		take_kind(target, target_kind_named(kind));
	return NULL;
}

const char *profile_path_kind_name(enum path_kind kind)
{
	static const char *const names[NR_PATH_KINDS] = {
		[PATH_THROUGHPUT] = "throughput",
		[PATH_REQUESTS] = "latency",
		[PATH_SLOWEST] = "p99",
	};

	return names[kind];
}

json_t *profile_record_new(const char *event)
{
	return json_pack("{ssss}", "schema", PROFILE_SCHEMA, "event", event);
}

json_t *profile_sampling_json(const struct profile_sampling *sampling)
{
	json_t *record = profile_record_new("sampling");

	syntax_set_count(record, "record_count", sampling->record_count);
	syntax_set_count(record, "sample_record_count", sampling->sample_record_count);
	syntax_set_count(record, "lost_record_count", sampling->lost_record_count);
	syntax_set_count(record, "lost_event_count", sampling->lost_event_count);
	syntax_set_count(record, "lost_samples_record_count", sampling->lost_samples_record_count);
	syntax_set_count(record, "lost_samples_count", sampling->lost_samples_count);
	syntax_set_count(record, "throttle_record_count", sampling->throttle_record_count);
	syntax_set_count(record, "unthrottle_record_count", sampling->unthrottle_record_count);
	set_if_known(record, "loss_counter_status",
		     loss_counter_names[sampling->loss_counter_status]);
	if (sampling->loss_counter_status == PROFILE_LOSS_AVAILABLE)
		syntax_set_count(record, "loss_counter_value", sampling->loss_counter_value);
	else
		json_object_set_new(record, "loss_counter_value", json_null());
	set_if_known(record, "terminal_status", terminal_names[sampling->terminal_status]);
	return record;
}
