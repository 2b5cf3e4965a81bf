// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/exits.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "symbols/elf/function.h"
#include "symbols/elf/image.h"
#include "symbols/elf/instruction.h"
#include "symbols/elf/unwind.h"
#include "symbols/sorted.h"

#define MAX_BODIES		256
#define MAX_INSTRUCTIONS	(1 << 20)
/* A jump through a table of distances comes this soon after the addition. */
#define SWITCH_REACH		3

struct search {
	struct image image;
	GArray *functions;
	GArray *extents;
	const GArray *entries;
	GArray *bodies;		/* struct span: the code that a call may run in its own frame */
	GArray *exits;
	bool ends_early;
};

static bool holds(struct span span, uint64_t offset)
{
	return offset >= span.start && offset < span.end;
}

static bool is_in_bodies(const struct search *search, uint64_t offset)
{
	for (unsigned int i = 0; i < search->bodies->len; i++) {
		if (holds(g_array_index(search->bodies, struct span, i), offset))
			return true;
	}
	return false;
}

static bool is_entry(const struct search *search, uint64_t offset)
{
	for (unsigned int i = 0; i < search->entries->len; i++) {
		if (g_array_index(search->entries, uint64_t, i) == offset)
			return true;
	}
	return false;
}

static struct span span_of(const struct function *function)
{
	return (struct span){ function->offset, function->offset + function->size };
}

/* Only a table or an exception may lead to a cold piece, so it is found by name. */
static void add_cold_pieces(struct search *search, const struct function *whole)
{
	for (unsigned int i = 0; i < search->functions->len; i++) {
		const struct function *piece = &g_array_index(search->functions, struct function, i);
		struct span span = span_of(piece);

		if (piece->is_piece && piece->size && g_str_has_prefix(piece->name, whole->name) &&
		    piece->name[strlen(whole->name)] == '.' && strstr(piece->name, ".cold") &&
		    !is_in_bodies(search, span.start))
			g_array_append_val(search->bodies, span);
	}
}

/* The linker's stubs have a frame description too, and go straight on through a pointer. */
static bool is_stub(const struct search *search, uint64_t offset)
{
	uint64_t address = image_code_address(&search->image, offset);
	struct bytes code = image_at(&search->image, address);
	g_autoptr(GArray) start = instructions_decode(code.next, bytes_left(&code), address, 2);
	const struct instruction *first = (const struct instruction *)start->data;

	if (start->len == 2 && first->size == 4 && !memcmp(code.next, "\xf3\x0f\x1e\xfa", 4))
		first++;
	return start->len && first->kind == INSTRUCTION_JUMP && !first->target;
}

/* False if nothing tells where the function at @offset ends. */
static bool add_body(struct search *search, uint64_t offset)
{
	int extent = sorted_find(search->extents, offset);

	if (is_in_bodies(search, offset))
		return true;
	for (unsigned int i = 0; i < search->functions->len; i++) {
		const struct function *function =
			&g_array_index(search->functions, struct function, i);
		struct span span = span_of(function);

		if (holds(span, offset)) {
			g_array_append_val(search->bodies, span);
			add_cold_pieces(search, function);
			return true;
		}
	}
	if (extent < 0 || !holds(g_array_index(search->extents, struct span, extent), offset) ||
	    is_stub(search, offset))
		return false;
	g_array_append_vals(search->bodies, &g_array_index(search->extents, struct span, extent), 1);
	return true;
}

/* jmp *TABLE(,%reg,8), where the table's first entry is one of our own labels. */
static bool jumps_by_own_addresses(const struct search *search, const struct instruction *jump)
{
	struct bytes code = image_at(&search->image, jump->address + jump->size - 7), table;

	if (jump->size < 7 || bytes_fixed(&code, 2) != 0x24ff || (bytes_fixed(&code, 1) & 0xc7) != 0xc5)
		return false;
	table = image_at(&search->image, bytes_fixed(&code, 4));
	return is_in_bodies(search, image_code_offset(&search->image, bytes_fixed(&table, 8)));
}

/* add %reg, %reg, of 64 bits. Returns the number of the register that has the sum, or -1. */
static int sum_register(const struct search *search, const struct instruction *instruction)
{
	struct bytes code = image_at(&search->image, instruction->address);
	uint64_t rex = bytes_fixed(&code, 1), opcode = bytes_fixed(&code, 1);
	uint64_t modrm = bytes_fixed(&code, 1);

	return (rex & 0xf8) == 0x48 && opcode == 0x01 && modrm >= 0xc0 ?
	       (int)((rex & 1) << 3 | (modrm & 7)) : -1;
}

/* Whether the indirect @jump, which has @nr_before instructions before it, stays in the function. */
static bool is_switch(const struct search *search, const struct instruction *jump,
		      unsigned int nr_before)
{
	const uint8_t *code = image_at(&search->image, jump->address).next;
	const uint8_t *end = code + jump->size;
	bool is_by_register = end[-2] == 0xff && (end[-1] & 0xf8) == 0xe0;
	int number = (jump->size > 2 && end[-3] == 0x41) << 3 | (end[-1] & 7);

	/* Compilers exempt only their own tables from the checks on branches. */
	if (code[0] == 0x3e)
		return true;
	for (unsigned int i = 1; is_by_register && i <= MIN(nr_before, SWITCH_REACH); i++) {
		if (sum_register(search, jump - i) == number)
			return true;
	}
	return jumps_by_own_addresses(search, jump);
}

static bool add_exit(struct search *search, const struct instruction *instruction, GError **err)
{
	uint64_t offset = image_code_offset(&search->image, instruction->address);

	if (is_entry(search, offset))
		return error_set(err, ERROR_UNPROBEABLE, "it leaves at its first instruction");
	g_array_append_val(search->exits, offset);
	return true;
}

static bool follow_jump(struct search *search, const struct instruction *jump,
			unsigned int nr_before, bool is_go, GError **err)
{
	uint64_t target = jump->target ? image_code_offset(&search->image, jump->target) : 0;

	/* Go makes no tail call through a pointer. */
	if (!jump->target && (jump->kind == INSTRUCTION_BRANCH || is_go ||
			      is_switch(search, jump, nr_before)))
		return true;
	if (target && is_entry(search, target))
		return error_set(err, ERROR_UNPROBEABLE,
				 "it jumps to its own first instruction, so a new call can't be told from a loop");
	if (target && add_body(search, target))
		return true;
	search->ends_early = true;
	if (jump->kind == INSTRUCTION_JUMP)
		return add_exit(search, jump, err);
	/* The branch may not be taken, so the exit is where it leads. */
	if (!target || !is_stub(search, target))
		return error_set(err, ERROR_UNPROBEABLE, "it branches to code that has no symbol");
	g_array_append_val(search->exits, target);
	return true;
}

static bool search_body(struct search *search, struct span body, bool is_go, GError **err)
{
	uint64_t address = image_code_address(&search->image, body.start), size = 0;
	struct bytes code = image_at(&search->image, address);
	g_autoptr(GArray) all = instructions_decode(code.next,
						    MIN(bytes_left(&code), body.end - body.start),
						    address, MAX_INSTRUCTIONS);

	for (unsigned int i = 0; i < all->len; i++) {
		const struct instruction *next = &g_array_index(all, struct instruction, i);
		bool jumps = next->kind == INSTRUCTION_JUMP || next->kind == INSTRUCTION_BRANCH;

		if ((next->is_return && !add_exit(search, next, err)) ||
		    (jumps && !follow_jump(search, next, i, is_go, err)))
			return false;
		size += next->size;
	}
	return size == body.end - body.start ||
	       error_set(err, ERROR_UNPROBEABLE,
			 "the instruction at offset 0x%" PRIx64 " is unknown, so some returns may be too",
			 body.start + size);
}

static bool search_all(struct search *search, bool is_go, GError **err)
{
	unsigned int known = search->exits->len;

	for (unsigned int i = 0; i < search->entries->len; i++) {
		if (!add_body(search, g_array_index(search->entries, uint64_t, i)))
			return error_set(err, ERROR_UNPROBEABLE, "nothing tells where its code ends");
	}
	for (unsigned int i = 0; i < search->bodies->len; i++) {
		if (i == MAX_BODIES)
			return error_set(err, ERROR_UNPROBEABLE,
					 "its tail calls lead to over %d functions", MAX_BODIES);
		if (!search_body(search, g_array_index(search->bodies, struct span, i), is_go, err))
			return false;
	}
	return search->exits->len > known || error_set(err, ERROR_UNPROBEABLE, "it never returns");
}

bool exits_find(struct object *object, const GArray *entries, GArray *exits, bool *ends_early,
		GError **err)
{
	g_autoptr(GArray) functions = function_list_mangled(object);
	g_autoptr(GArray) extents = unwind_extents(object);
	g_autoptr(GArray) bodies = g_array_new(false, false, sizeof(struct span));
	struct search search = {
		.functions = functions, .extents = extents, .entries = entries, .bodies = bodies,
		.exits = exits,
	};
	bool found;

	image_read(&search.image, object);
	found = search_all(&search, elf_file_section(object_elf(object), ".go.buildinfo"), err);
	image_clear(&search.image);
	*ends_early = search.ends_early;
	return found;
}
