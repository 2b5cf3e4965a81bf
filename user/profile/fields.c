// SPDX-License-Identifier: GPL-2.0
#include "profile/fields.h"

#include "base/error.h"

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

bool field_count(struct reader *reader, const json_t *record, const char *key, uint64_t *count)
{
	const json_t *value = json_object_get(record, key);

	*count = json_integer_value(value);
	if (!json_is_integer(value) || json_integer_value(value) < 0)
		return damaged(reader, "\"%s\" must be a whole number, 0 or more", key);
	return true;
}

bool field_optional_count(struct reader *reader, const json_t *record, const char *key,
			  uint64_t *count)
{
	const json_t *value = json_object_get(record, key);

	*count = 0;
	return !value || json_is_null(value) || field_count(reader, record, key, count);
}

const char *field_text(struct reader *reader, const json_t *record, const char *key)
{
	const char *text = json_string_value(json_object_get(record, key));

	if (!text)
		damaged(reader, "\"%s\" must be a string", key);
	return text;
}

bool field_to_target(struct reader *reader, const json_t *object, const char *key,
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

bool field_target(struct reader *reader, const json_t *record, const char *key,
		  uint32_t *number)
{
	return field_to_target(reader, json_object_get(record, key), key, number);
}

bool field_to_point(struct reader *reader, const char *name, uint32_t *number)
{
	*number = profile_point_number(reader->profile, name);
	return *number < PROFILE_MAX_POINTS ||
	       error_set(reader->err, ERROR_FAILED,
			 "%s:%zu: over the limit of %d progress points\n%s", reader->name,
			 reader->line_number, PROFILE_MAX_POINTS,
			 "Report on fewer runs at a time.");
}

bool field_optional_array(struct reader *reader, const json_t *record, const char *key,
			  const json_t **array)
{
	*array = json_object_get(record, key);
	return !*array || json_is_array(*array) || damaged(reader, "\"%s\" must be an array", key);
}
