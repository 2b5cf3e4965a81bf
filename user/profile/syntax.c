// SPDX-License-Identifier: GPL-2.0
#include "profile/syntax.h"

#include <glib.h>
#include <math.h>
#include <string.h>

const char *syntax_skip_padding(const char *text)
{
	if (g_str_has_prefix(text, SYNTAX_BYTE_ORDER_MARK))
		text += strlen(SYNTAX_BYTE_ORDER_MARK);
	return text + strspn(text, " \t\r\n");
}

bool syntax_may_begin(const char *text, size_t length, const char *start)
{
	return !memcmp(text, start, MIN(length, strlen(start)));
}

json_t *syntax_parse(const char *text, size_t length, json_error_t *error)
{
	json_t *value = json_loadb(text, length, JSON_REJECT_DUPLICATES, error);
	g_autofree char *valid = NULL;

	if (value)
		return value;
	valid = g_utf8_make_valid(text, (gssize)length);
	value = json_loads(valid, JSON_REJECT_DUPLICATES, error);
	if (value || json_error_code(error) != json_error_numeric_overflow)
		return value;
	return json_loads(valid, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, error);
}

json_t *syntax_string(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}

void syntax_set_count(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)MIN(count, INT64_MAX)));
}

void syntax_set_real(json_t *object, const char *key, double value)
{
	json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}
