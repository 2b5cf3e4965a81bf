/* SPDX-License-Identifier: GPL-2.0 */
/* What the writer, the reader and the views must agree on about a line of JSON. */
#ifndef PROFILE_SYNTAX_H
#define PROFILE_SYNTAX_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define SYNTAX_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Skips a byte order mark and white space. */
const char *syntax_skip_padding(const char *text);

/* Whether @text, which may be cut off anywhere, agrees with @start for as long as both last. */
bool syntax_may_begin(const char *text, size_t length, const char *start);

/* Whether a parse failed for finding more after a whole record: that is no cut-off line. */
static inline bool syntax_overruns(const json_error_t *error)
{
	return json_error_code(error) == json_error_end_of_input_expected;
}

/*
 * Invalid UTF-8 becomes U+FFFD in both of these. If a number is too large for an integer, all are
 * read as reals. A NULL string becomes null.
 */
json_t *syntax_parse(const char *text, size_t length, json_error_t *error);
json_t *syntax_string(const char *text);

void syntax_set_count(json_t *object, const char *key, uint64_t count);

/* What isn't finite becomes null. */
void syntax_set_real(json_t *object, const char *key, double value);

#endif
