// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_callees.h"

#include <unistd.h>

#include "symbols/elf/instruction.h"
#include "symbols/sorted.h"

#define MAX_BYTES 65536

static uint64_t distance(const struct instruction *call, uint64_t offset)
{
	return MAX(call->address, offset) - MIN(call->address, offset);
}

static int nearest_first(const void *a, const void *b, void *busy)
{
	return compare_numbers(distance(a, *(uint64_t *)busy), distance(b, *(uint64_t *)busy));
}

GArray *survey_callees(const struct object *object, const struct function *function, uint64_t busy)
{
	GArray *callees = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autofree uint8_t *code = g_malloc(MAX_BYTES);
	ssize_t size = pread(object_fd(object), code, MIN(function->size, MAX_BYTES),
			     (off_t)function->offset);
	/* Calls are relative, so within a segment offsets serve as addresses. */
	g_autoptr(GArray) all = instructions_decode(code, (size_t)MAX(size, 0), function->offset,
						    MAX_BYTES);

	g_array_sort_with_data(all, nearest_first, &busy);
	for (unsigned int i = 0; i < all->len; i++) {
		const struct instruction *call = &g_array_index(all, struct instruction, i);

		if (call->kind == INSTRUCTION_CALL && call->target)
			g_array_append_vals(callees, &call->target, 1);
	}
	return callees;
}
