// SPDX-License-Identifier: GPL-2.0
/*
 * Two instructions run equally often if the first always leads to the second, and nothing else does.
 * Whatever can't be decoded is taken to lead anywhere that its bytes might.
 */
#include "symbols/elf/flow.h"

#include "symbols/elf/function.h"
#include "symbols/elf/instruction.h"
#include "symbols/elf/references.h"
#include "symbols/elf/unwind_fde.h"
#include "symbols/sorted.h"

#define MAX_STEPS		16
#define MAX_PADDING		64
#define MAX_INSTRUCTIONS	(1 << 20)
/* A jump of fewer bytes has a distance of 8 bits. */
#define LONG_JUMP_BYTES		5

/* A function, with any padding up to the next. */
struct body {
	uint64_t address;
	GArray *instructions;	/* NULL until needed */
	bool computes_labels;	/* it takes an address within itself, and may add anything to that */
};

struct flow {
	struct image image;
	uint8_t *references;
	GArray *bodies;		/* sorted */
};

static void add_body(struct flow *flow, uint64_t offset)
{
	struct body body = { .address = image_code_address(&flow->image, offset) };

	g_array_append_val(flow->bodies, body);
}

static void clear_body(void *body)
{
	g_clear_pointer(&((struct body *)body)->instructions, g_array_unref);
}

struct flow *flow_new(struct object *object)
{
	g_autoptr(GArray) functions = function_list_mangled(object);
	g_autoptr(GArray) fdes = fde_list(object);
	struct flow *flow = g_new0(struct flow, 1);

	image_read(&flow->image, object);
	flow->references = references_count(&flow->image, fdes);
	flow->bodies = g_array_new(false, false, sizeof(struct body));
	g_array_set_clear_func(flow->bodies, clear_body);
	for (unsigned int i = 0; i < functions->len; i++)
		add_body(flow, g_array_index(functions, struct function, i).offset);
	for (unsigned int i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);

		/* The C library starts that of its return from a signal one byte early. */
		add_body(flow, fde->code.start + fde->is_signal_frame);
	}
	g_array_sort(flow->bodies, sorted_compare);
	return flow;
}

void flow_free(struct flow *flow)
{
	g_array_unref(flow->bodies);
	g_free(flow->references);
	image_clear(&flow->image);
	g_free(flow);
}

static void decode_body(const struct flow *flow, struct body *body, uint64_t end)
{
	struct bytes code = image_at(&flow->image, body->address);

	body->instructions = instructions_decode(code.next,
						 MIN(bytes_left(&code), end - body->address),
						 body->address, MAX_INSTRUCTIONS);
	for (unsigned int i = 0; i < body->instructions->len; i++) {
		const struct instruction *lea =
			&g_array_index(body->instructions, struct instruction, i);

		body->computes_labels |= lea->kind == INSTRUCTION_PLAIN &&
					 lea->target > body->address && lea->target < end &&
					 image_code_offset(&flow->image, lea->target);
	}
}

static const struct body *body_at(struct flow *flow, uint64_t address)
{
	int i = sorted_find(flow->bodies, address);
	struct body *body;

	if (i < 0)
		return NULL;
	body = &g_array_index(flow->bodies, struct body, i);
	if (!body->instructions)
		decode_body(flow, body, i + 1 < (int)flow->bodies->len ? body[1].address : UINT64_MAX);
	return body;
}

static bool begins_function(struct flow *flow, uint64_t address)
{
	const struct body *body = body_at(flow, address);

	return body && body->address == address;
}

/* The instruction that has the byte at @address, if its function could be decoded that far. */
static const struct instruction *instruction_over(struct flow *flow, uint64_t address)
{
	const struct body *body = body_at(flow, address);
	int i = body ? sorted_find(body->instructions, address) : -1;
	const struct instruction *found;

	if (i < 0)
		return NULL;
	found = &g_array_index(body->instructions, struct instruction, i);
	return address - found->address < found->size ? found : NULL;
}

/* Whether a jump with a distance of 8 bits may end at @end, and go to @target. */
static bool may_jump_short(struct flow *flow, uint64_t end, uint64_t target)
{
	struct bytes code = image_at(&flow->image, end - 2);
	uint64_t opcode = bytes_fixed(&code, 1), distance = bytes_fixed(&code, 1);
	const struct instruction *jump;

	if (code.damaged || end + (uint64_t)(int8_t)distance != target ||
	    !(opcode == 0xeb || (opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0))
		return false;
	jump = instruction_over(flow, end - 1);
	return !jump || (jump->target == target && jump->size < LONG_JUMP_BYTES);
}

/* The ways to @address other than from the instruction before it. Never too few. */
static unsigned int count_entries(struct flow *flow, uint64_t address)
{
	uint64_t offset = image_code_offset(&flow->image, address);
	const struct body *body = body_at(flow, address);
	unsigned int count = flow->references[offset];

	if (!offset || (body && body->computes_labels))
		return UINT_MAX;
	for (int distance = INT8_MIN; distance <= INT8_MAX; distance++)
		count += may_jump_short(flow, address - (uint64_t)distance, address);
	return count;
}

/* The C library may jump past a lock prefix, into the middle of an instruction. */
static bool is_entered_within(struct flow *flow, const struct instruction *instruction)
{
	for (unsigned int i = 1; i < instruction->size; i++) {
		if (count_entries(flow, instruction->address + i))
			return true;
	}
	return false;
}

static bool only_falls_through(struct flow *flow, const struct instruction *instruction)
{
	uint64_t next = instruction->address + instruction->size;

	return (instruction->kind == INSTRUCTION_PLAIN || instruction->kind == INSTRUCTION_NOP) &&
	       !begins_function(flow, next) && !count_entries(flow, next) &&
	       !is_entered_within(flow, instruction);
}

static bool may_be_fallen_into(struct flow *flow, uint64_t address)
{
	bool is_function = begins_function(flow, address);

	for (int i = 0; i < MAX_PADDING; i++) {
		const struct instruction *before = instruction_over(flow, address - 1);

		if (!before || before->address + before->size != address)
			return true;
		/* A call that ends a function never returns. */
		if (before->kind != INSTRUCTION_NOP)
			return before->kind != INSTRUCTION_JUMP && before->kind != INSTRUCTION_STOP &&
			       !(before->kind == INSTRUCTION_CALL && before->target && is_function);
		address = before->address;
		if (count_entries(flow, address))
			return true;
	}
	return true;
}

/* The address of what always runs right after @instruction, and at no other time. Else 0. */
static uint64_t only_successor(struct flow *flow, const struct instruction *instruction)
{
	uint64_t target = instruction->target;

	if (only_falls_through(flow, instruction))
		return instruction->address + instruction->size;
	if (instruction->kind != INSTRUCTION_JUMP && instruction->kind != INSTRUCTION_CALL)
		return 0;
	return target && count_entries(flow, target) == 1 && !may_be_fallen_into(flow, target) ?
	       target : 0;
}

/* It decodes afresh, since something earlier in the function may be unknown. */
static uint64_t step_forward(struct flow *flow, uint64_t address)
{
	struct bytes code = image_at(&flow->image, address);
	g_autoptr(GArray) one = instructions_decode(code.next, bytes_left(&code), address, 1);

	return one->len ? only_successor(flow, &g_array_index(one, struct instruction, 0)) : 0;
}

static uint64_t step_back(struct flow *flow, uint64_t address)
{
	const struct instruction *before = instruction_over(flow, address - 1);

	return before && before->address + before->size == address &&
	       only_falls_through(flow, before) ? before->address : 0;
}

static void add_code(const struct flow *flow, uint64_t address, GArray *offsets)
{
	uint64_t offset = address ? image_code_offset(&flow->image, address) : 0;

	if (offset)
		g_array_append_val(offsets, offset);
}

GArray *flow_equivalents(struct flow *flow, uint64_t offset)
{
	GArray *offsets = g_array_new(false, false, sizeof(uint64_t));
	uint64_t start = flow->references ? image_code_address(&flow->image, offset) : 0;
	uint64_t later = start, earlier = start;

	for (int i = 0; i < MAX_STEPS; i++) {
		later = later ? step_forward(flow, later) : 0;
		if (later == start)
			later = 0;
		add_code(flow, later, offsets);
		earlier = earlier ? step_back(flow, earlier) : 0;
		add_code(flow, earlier, offsets);
	}
	return offsets;
}

char *flow_describe(const struct flow *flow, uint64_t offset)
{
	uint64_t address = image_code_address(&flow->image, offset);
	struct bytes code = image_at(&flow->image, address);

	return instruction_text(code.next, bytes_left(&code), address);
}
