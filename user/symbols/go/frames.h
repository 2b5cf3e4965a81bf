/* SPDX-License-Identifier: GPL-2.0 */
/* Unwind rows for Go's functions: by the sizes of their frames, and across its switches of stack. */
#ifndef SYMBOLS_GO_FRAMES_H
#define SYMBOLS_GO_FRAMES_H

#include "symbols/go/table.h"

struct go_frames {
	const struct go_table *table;
	unsigned int next;		/* the first function that has no rows yet */
	struct span switched;		/* as from go_code_read_switch(), or empty */
	int32_t goroutine_offset;
};

/* @table is borrowed, and may be NULL. */
void go_frames_init(struct go_frames *frames, const struct go_table *table);

/* Appends (struct coz_unwind_row) the rows of the next functions that start before @end. */
void go_frames_append(struct go_frames *frames, uint64_t end, GArray *rows);

#endif
