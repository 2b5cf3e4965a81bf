/* SPDX-License-Identifier: GPL-2.0 */
/* The report for people: a ranked table for each point and measure, then the notes. */
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "view/choice.h"
#include "view/terminal.h"

#define VIEW_TABLE_ROWS 20

void view_table(const struct terminal *terminal, const struct analysis *analysis,
		const struct view_choice *choice);
void view_notes(const struct terminal *terminal, const struct profile *profile);

#endif
