// SPDX-License-Identifier: GPL-2.0
#include "profile/syntax.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <string.h>

/* What Jansson allocates, at most, for each of these. An element may be a number. */
#define OBJECT_BYTES	224
#define ARRAY_BYTES	128
#define STRING_BYTES	80
#define ELEMENT_BYTES	48
#define MEMBER_BYTES	32

#define MAX_PARSED_BYTES	((size_t)SYNTAX_MAX_PARSED_MIB << 20)
#define SHORT_LINE_BYTES	4096
/* Of a long string: a buffer that doubles as it grows, and two copies. */
#define COPIES			4

const char *syntax_skip_padding(const char *text)
{
	if (g_str_has_prefix(text, SYNTAX_BYTE_ORDER_MARK))
		text += strlen(SYNTAX_BYTE_ORDER_MARK);
	return text + strspn(text, " \t\r\n");
}

bool syntax_may_begin(const char *text, size_t length, const char *start)
{
	size_t same = 0;

	while (same < length && start[same] && text[same] == start[same])
		same++;
	return same == length || !start[same] || (same && (text[same] == '{' || text[same] == '\r'));
}

/* Two bytes of text can take over a hundred times that once they are parsed. */
static size_t parsed_size(const char *text, size_t length)
{
	static const uint8_t sizes[UCHAR_MAX + 1] = {
		['{'] = OBJECT_BYTES, ['['] = ARRAY_BYTES, ['"'] = STRING_BYTES,
		[','] = ELEMENT_BYTES, [':'] = MEMBER_BYTES,
	};
	bool in_string = false;
	size_t size = 0;

	for (size_t i = 0; i < length; i++) {
		if (!in_string)
			size += sizes[(unsigned char)text[i]];
		if (text[i] == '"')
			in_string = !in_string;
		else if (in_string && text[i] == '\\')
			i++;
	}
	return size;
}

bool syntax_is_too_dense(const char *text, size_t length)
{
	return parsed_size(text, length) > MAX_PARSED_BYTES;
}

static bool can_allocate(size_t size)
{
	g_autofree void *trial = g_try_malloc(size);

	return trial;
}

bool syntax_has_room(size_t length)
{
	return length <= SHORT_LINE_BYTES || can_allocate(COPIES * length);
}

/* Jansson takes a failed allocation for bad syntax, or even drops bytes and goes on. */
static json_t *load(const char *text, size_t length, size_t flags, struct syntax_error *error)
{
	json_t *value;

	if (length > SHORT_LINE_BYTES) {
		size_t size = parsed_size(text, length);

		error->fault = size > MAX_PARSED_BYTES ? SYNTAX_TOO_DENSE : SYNTAX_NO_MEMORY;
		if (size > MAX_PARSED_BYTES || !can_allocate(size + COPIES * length))
			return NULL;
	}
	errno = 0;
	value = json_loadb(text, length, JSON_REJECT_DUPLICATES | flags, &error->details);
	if (value)
		return value;
	if (errno == ENOMEM)
		error->fault = SYNTAX_NO_MEMORY;
	else if (json_error_code(&error->details) == json_error_end_of_input_expected)
		error->fault = SYNTAX_OVERRUNS;
	else
		error->fault = SYNTAX_BROKEN;
	return NULL;
}

json_t *syntax_parse(const char *text, size_t length, struct syntax_error *error)
{
	json_t *value = load(text, length, 0, error);
	g_autofree char *valid = NULL;

	if (!value && error->fault == SYNTAX_BROKEN && !g_utf8_validate_len(text, length, NULL)) {
		valid = g_utf8_make_valid(text, (gssize)length);
		text = valid;
		length = strlen(valid);
		value = load(text, length, 0, error);
	}
	if (value || error->fault != SYNTAX_BROKEN ||
	    json_error_code(&error->details) != json_error_numeric_overflow)
		return value;
	return load(text, length, JSON_DECODE_INT_AS_REAL, error);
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
