// SPDX-License-Identifier: GPL-2.0
/* A trace from a stranger, all the way to the tables. */
#include "fuzz.h"
#include "perfetto/reader.h"
#include "query/database.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	FILE *stream = fmemopen((void *)data, size, "r");
	struct dataset dataset;

	dataset_init(&dataset);
	dataset.trace = trace_read(stream, "input", notes, NULL);
	if (dataset.trace) {
		sqlite3 *database = database_open(&dataset, NULL);

		g_assert_nonnull(database);
		sqlite3_close(database);
	}
	dataset_clear(&dataset);
	fclose(stream);
	return 0;
}
