/* SPDX-License-Identifier: GPL-2.0 */
/* The table of one ranking: a few lines for each result, fitted to the terminal. */
#ifndef VIEW_ROWS_H
#define VIEW_ROWS_H

#include "view/choice.h"
#include "view/terminal.h"

/* @results, of struct result, is not empty. */
void view_rows(const struct terminal *terminal, const struct profile *profile,
	       const GPtrArray *results, struct sources *sources);

#endif
