/* SPDX-License-Identifier: GPL-2.0 */
/* What the writer, the reader and the views must agree on about a line of JSON. */
#ifndef PROFILE_SYNTAX_H
#define PROFILE_SYNTAX_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define SYNTAX_BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Linux takes 700,000 arguments at most, and they count 86 MiB. */
#define SYNTAX_MAX_PARSED_MIB 128

/* Skips a byte order mark and white space. */
const char *syntax_skip_padding(const char *text);

/*
 * Whether @text, which may be cut off anywhere, agrees with @start for as long as both last, or
 * until its line ends or another record begins.
 */
bool syntax_may_begin(const char *text, size_t length, const char *start);

/* Whether parsing @text would take more than SYNTAX_MAX_PARSED_MIB for its values. */
bool syntax_is_too_dense(const char *text, size_t length);

/* Whether there is memory for the copies that parsing a line of @length makes. */
bool syntax_has_room(size_t length);

enum syntax_fault {
	SYNTAX_BROKEN,
	SYNTAX_OVERRUNS,	/* more follows a whole value: that is no cut-off line */
	SYNTAX_TOO_DENSE,
	SYNTAX_NO_MEMORY,
};

struct syntax_error {
	enum syntax_fault fault;
	json_error_t details;	/* of the first two */
};

/*
 * Invalid UTF-8 becomes U+FFFD in both of these. If a number is too large for an integer, all are
 * read as reals. A NULL string becomes null.
 */
json_t *syntax_parse(const char *text, size_t length, struct syntax_error *error);
json_t *syntax_string(const char *text);

void syntax_set_count(json_t *object, const char *key, uint64_t count);

/* What isn't finite becomes null. */
void syntax_set_real(json_t *object, const char *key, double value);

#endif
