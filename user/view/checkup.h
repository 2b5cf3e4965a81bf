/* SPDX-License-Identifier: GPL-2.0 */
/* What `cozctl doctor` prints, from arrays of struct finding and of struct process_checkup. */
#ifndef VIEW_CHECKUP_H
#define VIEW_CHECKUP_H

#include <jansson.h>

#include "view/terminal.h"

void view_checkup(const struct terminal *terminal, const GArray *findings, const GArray *processes);
json_t *view_checkup_json(const GArray *findings, const GArray *processes);

#endif
