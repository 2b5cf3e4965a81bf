/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a change delivered, and what the bottleneck is now. Each takes struct comparison[]. */
#ifndef VIEW_DIFF_H
#define VIEW_DIFF_H

#include "analysis/comparison.h"
#include "view/terminal.h"

#define VIEW_DIFF_SCHEMA "coz.diff/v1"

void view_diff(const struct terminal *terminal, const GArray *comparisons);
json_t *view_diff_json(const GArray *comparisons);

#endif
