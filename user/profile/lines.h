/* SPDX-License-Identifier: GPL-2.0 */
/* A stream's lines, in order. Parsing JSON is most of a report's work, so threads do it ahead. */
#ifndef PROFILE_LINES_H
#define PROFILE_LINES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

struct line {
	const char *text;	/* without leading padding or its line break */
	size_t length;
	bool is_last;
	bool is_too_long;	/* over PROFILE_MAX_LINE_BYTES; no more is read */
	int cause;		/* an errno, if reading failed here */
	json_t *json;		/* NULL if it isn't JSON */
};

struct lines;

struct lines *lines_new(FILE *stream);
void lines_free(struct lines *lines);

/* Valid until the next call. NULL after the last. */
const struct line *lines_next(struct lines *lines);

#endif
