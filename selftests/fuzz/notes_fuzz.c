// SPDX-License-Identifier: GPL-2.0
/* ELF headers, the notes of USDT probes and marks, which must be on nops, and the code around. */
#include "fuzz.h"
#include "symbols/elf/flow.h"
#include "symbols/elf/instruction.h"
#include "symbols/elf/marks.h"
#include "symbols/elf/usdt.h"

#define NOP 0x90

static void check_nop(const uint8_t *data, size_t size, uint64_t offset)
{
	g_assert_cmpuint(offset, <, size);
	g_assert_cmpuint(data[offset], ==, NOP);
}

static void check_usdt(struct flow *flow, const uint8_t *data, size_t size, uint64_t offset)
{
	g_autoptr(GArray) nop = NULL, others = NULL;

	g_assert_cmpuint(offset, <, size);
	nop = instructions_decode(data + offset, size - offset, offset, 1);
	g_assert_cmpuint(nop->len, ==, 1);
	g_assert_cmpint(g_array_index(nop, struct instruction, 0).kind, ==, INSTRUCTION_NOP);
	others = flow_equivalents(flow, offset);
	for (unsigned int i = 0; i < others->len; i++)
		g_assert_cmpuint(g_array_index(others, uint64_t, i), <, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct object *object = fuzz_object(data, size);
	g_autoptr(GArray) sites = NULL, marks = NULL;
	struct flow *flow;

	if (!object)
		return 0;
	sites = usdt_list(object);
	marks = marks_list(object);
	flow = flow_new(object);
	for (unsigned int i = 0; i < sites->len; i++)
		check_usdt(flow, data, size, g_array_index(sites, struct usdt_site, i).offset);
	for (unsigned int i = 0; i < marks->len; i++)
		for (int level = 0; level < MARK_LEVELS; level++)
			check_nop(data, size, g_array_index(marks, struct mark, i).offsets[level]);
	flow_free(flow);
	object_free(object);
	return 0;
}
