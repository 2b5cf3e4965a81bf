/* SPDX-License-Identifier: GPL-2.0 */
/* The report's "paths", as docs/report.md describes them. */
#ifndef VIEW_PATH_JSON_H
#define VIEW_PATH_JSON_H

#include "view/choice.h"

/* A new array. */
json_t *view_json_paths(const struct analysis *analysis, const struct view_choice *choice);

#endif
