// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/exits.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "symbols/elf/function.h"
#include "symbols/elf/image.h"
#include "symbols/elf/instruction.h"
#include "symbols/elf/unwind_fde.h"
#include "symbols/sorted.h"

#define MAX_BODIES		256
#define MAX_EXITS		1024
#define MAX_INSTRUCTIONS	(1 << 20)	/* in all the bodies */
#define LOCK_PREFIX		0xf0
/* A jump through a table of distances comes this soon after the addition. */
#define SWITCH_REACH		3

struct exit {
	uint64_t offset;
	uint64_t run;		/* control falls to it from here, and from nowhere before */
	bool ends_early;
};

struct search {
	struct image image;
	GArray *functions;
	GArray *fdes;
	const GArray *entries;
	GArray *bodies;		/* struct span: the code that a call may run in its own frame */
	GArray *exits;		/* struct exit */
	GArray *starts;		/* the offsets of all instructions */
	GArray *targets;	/* those that are entered or jumped to */
	uint64_t run;
	bool is_go;
	bool has_hidden_ways;	/* a table, an exception or a panic may lead anywhere in it */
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
	int index = sorted_find(search->fdes, offset);
	const struct fde *fde = index < 0 ? NULL : &g_array_index(search->fdes, struct fde, index);

	if (is_in_bodies(search, offset))
		return true;
	if (fde && !holds(fde->code, offset))
		fde = NULL;
	search->has_hidden_ways |= fde && fde->exception_table;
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
	if (!fde || is_stub(search, offset))
		return false;
	g_array_append_vals(search->bodies, &fde->code, 1);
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

static bool add_exit(struct search *search, uint64_t offset, uint64_t run, bool ends_early,
		     GError **err)
{
	struct exit exit = { offset, run, ends_early };

	if (is_entry(search, offset))
		return error_set(err, ERROR_UNPROBEABLE, "it leaves at its first instruction");
	g_array_append_val(search->exits, exit);
	return search->exits->len <= MAX_EXITS ||
	       error_set(err, ERROR_UNPROBEABLE, "it has over %d ways out", MAX_EXITS);
}

static bool follow_jump(struct search *search, const struct instruction *jump,
			unsigned int nr_before, GError **err)
{
	uint64_t target = jump->target ? image_code_offset(&search->image, jump->target) : 0;

	/* Go makes no tail call through a pointer. */
	if (!jump->target && (jump->kind == INSTRUCTION_BRANCH || search->is_go ||
			      is_switch(search, jump, nr_before))) {
		search->has_hidden_ways = true;
		return true;
	}
	if (target && is_entry(search, target))
		return error_set(err, ERROR_UNPROBEABLE,
				 "it jumps to its own first instruction, so a new call can't be told from a loop");
	if (target && add_body(search, target)) {
		g_array_append_val(search->targets, target);
		return search->bodies->len <= MAX_BODIES ||
		       error_set(err, ERROR_UNPROBEABLE, "its tail calls lead to over %d functions",
				 MAX_BODIES);
	}
	if (jump->kind == INSTRUCTION_JUMP)
		return add_exit(search, image_code_offset(&search->image, jump->address),
				search->run, true, err);
	/* The branch may not be taken, so the exit is where it leads. */
	if (!target || !is_stub(search, target))
		return error_set(err, ERROR_UNPROBEABLE, "it branches to code that has no symbol");
	return add_exit(search, target, 0, true, err);
}

static bool refuse_unknown(uint64_t offset, GError **err)
{
	return error_set(err, ERROR_UNPROBEABLE,
			 "its code at offset 0x%" PRIx64 " can't be decoded, so its returns are not known",
			 offset);
}

static bool search_body(struct search *search, struct span body, GError **err)
{
	uint64_t address = image_code_address(&search->image, body.start), offset = body.start;
	struct bytes code = image_at(&search->image, address);
	g_autoptr(GArray) all = instructions_decode(code.next,
						    MIN(bytes_left(&code), body.end - body.start),
						    address, MAX_INSTRUCTIONS - search->starts->len);

	search->run = body.start;
	for (unsigned int i = 0; i < all->len; i++) {
		const struct instruction *next = &g_array_index(all, struct instruction, i);
		bool jumps = next->kind == INSTRUCTION_JUMP || next->kind == INSTRUCTION_BRANCH;

		if ((next->is_return && !add_exit(search, offset, search->run, false, err)) ||
		    (jumps && !follow_jump(search, next, i, err)))
			return false;
		g_array_append_val(search->starts, offset);
		offset += next->size;
		if (next->kind == INSTRUCTION_JUMP || next->is_return)
			search->run = offset;
	}
	return offset == body.end || refuse_unknown(offset, err);
}

/* Data amid code puts a decoder out of step, and a probe within an instruction would corrupt it. */
static bool check_targets(const struct search *search, GError **err)
{
	for (unsigned int i = 0; i < search->targets->len; i++) {
		uint64_t target = g_array_index(search->targets, uint64_t, i);
		int before = sorted_find(search->starts, target);
		uint64_t start = before < 0 ? 0 : g_array_index(search->starts, uint64_t, before);

		/* The C library may jump past a lock prefix. */
		if (start != target &&
		    (start + 1 != target || !start || search->image.bytes[start] != LOCK_PREFIX))
			return refuse_unknown(start, err);
	}
	return true;
}

/* What nothing leads to may be data that only looks like a return. */
static bool is_reached(const struct search *search, const struct exit *exit)
{
	int before = sorted_find(search->targets, exit->offset);

	return search->has_hidden_ways ||
	       (before < 0 ? 0 : g_array_index(search->targets, uint64_t, before)) >= exit->run;
}

static bool search_all(struct search *search, GError **err)
{
	for (unsigned int i = 0; i < search->entries->len; i++) {
		uint64_t entry = g_array_index(search->entries, uint64_t, i);

		if (!add_body(search, entry))
			return error_set(err, ERROR_UNPROBEABLE, "nothing tells where its code ends");
		g_array_append_val(search->targets, entry);
	}
	for (unsigned int i = 0; i < search->bodies->len; i++) {
		if (!search_body(search, g_array_index(search->bodies, struct span, i), err))
			return false;
	}
	g_array_sort(search->starts, sorted_compare);
	g_array_sort(search->targets, sorted_compare);
	return check_targets(search, err);
}

bool exits_find(struct object *object, const GArray *entries, GArray *exits, bool *ends_early,
		GError **err)
{
	g_autoptr(GArray) functions = function_list_mangled(object);
	g_autoptr(GArray) fdes = fde_list(object);
	g_autoptr(GArray) bodies = g_array_new(false, false, sizeof(struct span));
	g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct exit));
	g_autoptr(GArray) starts = g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(GArray) targets = g_array_new(false, false, sizeof(uint64_t));
	bool is_go = elf_file_section(object_elf(object), ".go.buildinfo"), is_known;
	struct search search = {
		.functions = functions, .fdes = fdes, .entries = entries, .bodies = bodies,
		.exits = found, .starts = starts, .targets = targets, .is_go = is_go,
		.has_hidden_ways = is_go,
	};
	unsigned int nr_before = exits->len;

	image_read(&search.image, object);
	is_known = search_all(&search, err);
	image_clear(&search.image);
	*ends_early = false;
	for (unsigned int i = 0; is_known && i < found->len; i++) {
		const struct exit *exit = &g_array_index(found, struct exit, i);

		if (!is_reached(&search, exit))
			continue;
		g_array_append_vals(exits, &exit->offset, 1);
		*ends_early |= exit->ends_early;
	}
	return is_known &&
	       (exits->len > nr_before || error_set(err, ERROR_UNPROBEABLE, "it never returns"));
}
