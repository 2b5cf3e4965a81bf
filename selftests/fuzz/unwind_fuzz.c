// SPDX-License-Identifier: GPL-2.0
/* Call frame information, and the functions found by it. The module must take whatever rows come. */
#include "fuzz.h"
#include "symbols/elf/function_index.h"
#include "symbols/elf/unwind.h"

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
	object_free(object);
	return 0;
}
