// SPDX-License-Identifier: GPL-2.0
/* ELF headers, and the notes of USDT probes and marks. A probe must never land off a nop. */
#include "fuzz.h"
#include "symbols/marks.h"
#include "symbols/usdt.h"

#define NOP 0x90

static void check_nop(const uint8_t *data, size_t size, uint64_t offset)
{
	g_assert_cmpuint(offset, <, size);
	g_assert_cmpuint(data[offset], ==, NOP);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct object *object = fuzz_object(data, size);
	g_autoptr(GArray) sites = NULL, marks = NULL;

	if (!object)
		return 0;
	sites = usdt_list(object);
	marks = marks_list(object);
	for (unsigned int i = 0; i < sites->len; i++)
		check_nop(data, size, g_array_index(sites, struct usdt_site, i).offset);
	for (unsigned int i = 0; i < marks->len; i++)
		for (int level = 0; level < MARK_LEVELS; level++)
			check_nop(data, size, g_array_index(marks, struct mark, i).offsets[level]);
	object_free(object);
	return 0;
}
