// SPDX-License-Identifier: GPL-2.0
#include "profile/verdict_fields.h"

static bool read_points(struct reader *reader, const json_t *record, const char *key,
			struct point_set *points)
{
	const json_t *names;
	uint32_t point;

	if (!field_optional_array(reader, record, key, &names))
		return false;
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (!name)
			return damaged(reader, "\"%s\" must hold strings", key);
		if (!field_to_point(reader, name, &point))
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
	if (!field_to_point(reader, name, &point))
		return false;
	point_set_add(&reader->verdicts.untrusted_latencies, point);
	profile_note(reader->profile, "%s:%zu: this run's latency of %s %s: %s", reader->name,
		     reader->run_line_number, name, PROFILE_UNTRUSTED_TEXT,
		     reason ?: "its begins and ends don't match. Name every end of a request.");
	return true;
}

bool verdict_fields_read(struct reader *reader, const json_t *record)
{
	struct run_verdicts *verdicts = &reader->verdicts;
	const json_t *targets, *latencies;
	uint32_t target = 0;

	if (!read_points(reader, record, "rate_limited", &verdicts->rate_limited) ||
	    !read_points(reader, record, "not_rate_limited", &verdicts->not_rate_limited) ||
	    !field_optional_array(reader, record, "untrusted_latencies", &latencies) ||
	    !field_optional_array(reader, record, "spin_waits", &targets))
		return false;
	for (size_t i = 0; i < json_array_size(latencies); i++)
		if (!read_untrusted_latency(reader, json_array_get(latencies, i)))
			return false;
	for (size_t i = 0; i < json_array_size(targets); i++) {
		if (!field_to_target(reader, json_array_get(targets, i), "spin_waits", &target))
			return false;
		run_verdicts_add_spin_wait(verdicts, reader->profile, target);
	}
	return true;
}
