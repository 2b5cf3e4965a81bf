/* SPDX-License-Identifier: GPL-2.0 */
/* The report for programs, as docs/report.md describes it. */
#ifndef VIEW_JSON_H
#define VIEW_JSON_H

#include <stdio.h>

#include "view/choice.h"

#define VIEW_JSON_SCHEMA "coz.report/v1"

/* Adds keys to a result's object. Code with the same samples then has no result of its own. */
typedef void view_json_extender(json_t *object, const struct result *result,
				const struct view_choice *choice);

/* These give new objects. @extend may be NULL. */
json_t *view_json(const struct analysis *analysis, const struct view_choice *choice,
		  view_json_extender *extend);
json_t *view_json_result(const struct analysis *analysis, const struct result *result);

/* In printable ASCII, so that no name can drive a terminal. The characters @also are escaped too. */
void view_json_write(FILE *out, const json_t *value, size_t flags, const char *also);

/* The same, indented. Takes over @value. */
void view_json_print(FILE *out, json_t *value);

#endif
