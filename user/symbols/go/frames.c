// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/frames.h"

#include "symbols/elf/unwind_program.h"

#define WORD 8

/* A frame begins with the caller's frame pointer. */
static struct coz_unwind_row row_of(const struct go_function *function, const struct go_run *size)
{
	struct coz_unwind_row row = {
		.offset = (uint32_t)size->span.start,
		.fp_offset = COZ_FP_NOT_SAVED,
	};

	if (function->is_outermost) {
		row.rule = COZ_FRAME_OUTERMOST;
	} else if (!function->writes_sp && size->value >= 0 && size->value < INT32_MAX - WORD) {
		row.rule = COZ_FRAME_REGISTER;
		row.reg = UNWIND_SP;
		row.base_offset = size->value + WORD;
		row.return_offset = -WORD;
		if (size->value)
			row.fp_offset = -2 * WORD;
	}
	return row;
}

void go_frames_append(GArray *rows, const struct go_table *table,
		      const struct go_function *function)
{
	g_autoptr(GArray) sizes = go_table_runs(table, function, GO_FRAME_SIZE);

	for (unsigned int i = 0; i < sizes->len; i++)
		unwind_append(rows, row_of(function, &g_array_index(sizes, struct go_run, i)));
	unwind_append_gap(rows, function->span.end);
}
