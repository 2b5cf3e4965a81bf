// SPDX-License-Identifier: GPL-2.0
/* Go's tables: functions, lines, inlined calls, unwind rows, probe sites and the default scope. */
#include "fuzz.h"
#include "model/frame.h"
#include "symbols/elf/unwind.h"
#include "symbols/probe_sites.h"

#define MAX_OFFSETS 1024

static void check_rows(struct object *object)
{
	g_autoptr(GArray) rows = unwind_rows(object);

	for (unsigned int i = 1; i < rows->len; i++) {
		const struct coz_unwind_row *row = &g_array_index(rows, struct coz_unwind_row, i);

		g_assert_cmpuint(row[-1].offset, <, row->offset);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const points[] = { "main.main", "main.outer", "main.go:11" };
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
	struct object *object = fuzz_object(data, size);
	struct symbolizer *symbolizer;

	if (!object)
		return 0;
	check_rows(object);
	symbolizer = symbolizer_new(NULL, NULL);
	symbolizer_add(symbolizer, 1, object);
	symbolizer_mark_main(symbolizer, 1);
	for (uint64_t offset = 0; offset < MIN(size, MAX_OFFSETS); offset++)
		symbolizer_frames(symbolizer, 1, offset, frames);
	for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
		g_array_unref(probe_sites_in_object(symbolizer, 1, points[i]));
	symbolizer_free(symbolizer);
	return 0;
}
