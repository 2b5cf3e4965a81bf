// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/java_loops.h"

#include "symbols/elf/instruction.h"

/* From a poll to the branch that leads back to it, which may have an unrolled loop in between. */
#define MAX_REACH		4096
#define NEAR_INSTRUCTIONS	4

#define REX_B			0x41
#define TEST			0x85

/* test %eax, (%REG) */
static bool is_poll(const uint8_t *bytes)
{
	bytes += *bytes == REX_B;
	return bytes[0] == TEST && !(bytes[1] & 0x38) && bytes[1] < 0xc0;
}

struct span java_loop_around(const struct vm_structs *vm, uint64_t code, uint64_t at,
			     struct span bounds)
{
	size_t size = MIN(bounds.end - at, MAX_REACH);
	g_autoptr(GArray) instructions = NULL;
	uint8_t bytes[MAX_REACH] = { 0 };
	struct span loop = { at, at };

	if (!vm_read(vm, code + at, bytes, size) || !is_poll(bytes))
		return loop;
	instructions = instructions_decode(bytes, size, at, MAX_REACH);
	for (unsigned int i = 0; i < instructions->len; i++) {
		const struct instruction *next = &g_array_index(instructions, struct instruction, i);
		bool leads_back = next->target >= MAX(bounds.start, 1) && next->target <= at;

		if (next->kind == INSTRUCTION_STOP)
			break;
		/* A slow path further on ends in a plain jump back, and is no loop. */
		if (leads_back && (next->kind == INSTRUCTION_BRANCH ||
				   (next->kind == INSTRUCTION_JUMP && i <= NEAR_INSTRUCTIONS)))
			loop = (struct span){ MIN(loop.start, next->target), next->address + next->size };
	}
	return loop;
}
