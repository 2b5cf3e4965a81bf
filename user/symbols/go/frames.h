/* SPDX-License-Identifier: GPL-2.0 */
/* Unwind rows for Go's functions, from the sizes of their frames. */
#ifndef SYMBOLS_GO_FRAMES_H
#define SYMBOLS_GO_FRAMES_H

#include "symbols/go/table.h"

/* Appends (struct coz_unwind_row) the rows of @function, and then a gap. */
void go_frames_append(GArray *rows, const struct go_table *table,
		      const struct go_function *function);

#endif
