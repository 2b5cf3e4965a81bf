// SPDX-License-Identifier: GPL-2.0
/* ELF headers, the notes of USDT probes and marks, which must be on nops, and the code around. */
#include "fuzz.h"
#include "symbols/elf/flow.h"
#include "symbols/elf/instruction.h"
#include "symbols/elf/label.h"
#include "symbols/elf/marks.h"
#include "symbols/elf/routine.h"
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

/* The label is the seed's. Nothing may be reached through it once it is a barrier. */
static void check_label(struct object *object, size_t size)
{
	g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(GArray) routine = NULL;
	g_autofree bool *reached = NULL;
	uint64_t offset;

	if (!label_find(object, "served", offsets) || offsets->len != 1)
		return;
	offset = g_array_index(offsets, uint64_t, 0);
	g_assert_cmpuint(offset, <, size);
	routine = routine_read(object, (struct span){ offset - MIN(offset, 64), offset + 64 });
	if (routine->len)
		reached = routine_reach(routine, 0, offsets);
	for (unsigned int i = 0; i < routine->len; i++) {
		g_assert_false(reached[i] && routine_at(routine, i)->address == offset);
		g_assert_cmpint(routine_vector_loop(routine, i), <, (int)routine->len);
	}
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
	check_label(object, size);
	flow_free(flow);
	object_free(object);
	return 0;
}
