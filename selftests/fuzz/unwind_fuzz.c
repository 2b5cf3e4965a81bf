// SPDX-License-Identifier: GPL-2.0
/*
 * Call frame information, the functions found by it, and their exits. The module must take whatever
 * rows come.
 */
#include "fuzz.h"
#include "symbols/elf/exits.h"
#include "symbols/elf/function_index.h"
#include "symbols/elf/unwind.h"

#define MAX_FUNCTIONS 4

static void find_exits(struct object *object)
{
	g_autoptr(GArray) extents = unwind_extents(object);

	for (unsigned int i = extents->len - MIN(extents->len, MAX_FUNCTIONS); i < extents->len; i++) {
		g_autoptr(GArray) entries = g_array_new(false, false, sizeof(uint64_t));
		g_autoptr(GArray) exits = g_array_new(false, false, sizeof(uint64_t));
		bool ends_early, found;

		g_array_append_vals(entries, &g_array_index(extents, struct span, i).start, 1);
		found = exits_find(object, entries, exits, &ends_early, NULL);
		g_assert_true(found == (exits->len > 0));
		for (unsigned int j = 0; j < exits->len; j++)
			g_assert_cmpuint(g_array_index(exits, uint64_t, j), <, object_file_size(object));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct object *object = fuzz_object(data, size);
	g_autoptr(GArray) rows = NULL;

	if (!object)
		return 0;
	rows = unwind_rows(object);
	for (unsigned int i = 0; i < rows->len; i++) {
		const struct coz_unwind_row *row = &g_array_index(rows, struct coz_unwind_row, i);

		g_assert_true(!i || row[-1].offset < row->offset);
		g_assert_cmpuint(row->rule, <=, COZ_FRAME_GOROUTINE);
		g_assert_cmpuint(row->reg, <, COZ_UNWIND_REGISTERS);
	}
	function_index_free(function_index_new(object, NULL));
	find_exits(object);
	object_free(object);
	return 0;
}
