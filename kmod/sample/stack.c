// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>

#include "arch/arch.h"
#include "arch/goroutine.h"
#include "sample/stack.h"
#include "sample/unwind.h"

#define WORD			((long)sizeof(unsigned long))
#define PLT_ENTRY_BYTES		16

/* A register further above the stack pointer than this is no frame pointer. */
#define MAX_GUESSED_FRAME	(1UL << 20)

/* The part of the stack that has been copied. One copy serves many frames, for the cost of two. */
struct stack_copy {
	u8 *bytes;
	unsigned long start;
	unsigned long reach;		/* a word that begins less than this far in is there */
};

/* The helpers that take one are all inlined, so that it stays in registers. */
struct cursor {
	struct pt_regs *regs;		/* NULL past the innermost frame */
	unsigned long ip;
	unsigned long sp;
	unsigned long fp;
	unsigned long fp_saved_at;	/* if not 0, fp is there: most frames never need it */
	struct stack_copy copy;
};

/* The mapping that the last frame was in. */
struct code {
	unsigned long start;
	unsigned long size;
	u64 place;
	const struct coz_unwind_table *table;
};

static const struct coz_unwind_row frame_pointer_row = {
	.rule = COZ_FRAME_REGISTER,
	.reg = COZ_DWARF_FP,
	.base_offset = 2 * WORD,
	.fp_offset = -2 * WORD,
	.return_offset = -WORD,
};

/* Touches only the pages that the word at @address is in. */
static __always_inline bool copy_around(struct stack_copy *copy, unsigned long address)
{
	/* A saved frame pointer is just below its return address, and is read after it. */
	unsigned long below = min_t(unsigned long, WORD, offset_in_page(address));
	unsigned long size = below + clamp_t(unsigned long, PAGE_SIZE - offset_in_page(address),
					     WORD, COZ_STACK_COPY_BYTES - WORD);

	copy->start = address - below;
	copy->reach = coz_peek_user(copy->bytes, copy->start, size) ? size - WORD + 1 : 0;
	return copy->reach;
}

static __always_inline bool fetch(struct stack_copy *copy, unsigned long address)
{
	return likely(address - copy->start < copy->reach) || copy_around(copy, address);
}

static __always_inline unsigned long copied_word(const struct stack_copy *copy, unsigned long at)
{
	unsigned long word;

	/* It need not be aligned. */
	__builtin_memcpy(&word, copy->bytes + at, sizeof(word));
	return word;
}

static __always_inline bool read_word(struct cursor *cursor, unsigned long address,
				      unsigned long *word)
{
	struct stack_copy *copy = &cursor->copy;

	if (!fetch(copy, address))
		return false;
	*word = copied_word(copy, address - copy->start);
	return true;
}

static __always_inline bool read_register(struct cursor *cursor, u8 reg, unsigned long *value)
{
	if (likely(reg == COZ_DWARF_SP)) {
		*value = cursor->sp;
		return true;
	}
	if (reg != COZ_DWARF_FP) {
		if (!cursor->regs || reg >= COZ_DWARF_REGISTERS)
			return false;
		*value = coz_dwarf_register(cursor->regs, reg);
		return true;
	}
	if (cursor->fp_saved_at && !read_word(cursor, cursor->fp_saved_at, &cursor->fp))
		return false;
	cursor->fp_saved_at = 0;
	*value = cursor->fp;
	return true;
}

/* Finds the caller's stack pointer, and what the row's fp_offset counts from. */
static __always_inline bool find_base(struct cursor *cursor, const struct coz_unwind_row *row,
				      unsigned long *base, unsigned long *saves)
{
	unsigned long value;

	if (!read_register(cursor, row->reg, &value))
		return false;
	switch (__builtin_expect(row->rule, COZ_FRAME_REGISTER)) {
	case COZ_FRAME_REGISTER:
		*base = value + row->base_offset;
		break;
	case COZ_FRAME_OTHER_STACK:
		*base = value + row->base_offset;
		/* Nothing on the other stack has been passed yet. */
		cursor->sp = 0;
		break;
	case COZ_FRAME_PLT:
		*base = value + WORD;
		if ((long)(cursor->ip % PLT_ENTRY_BYTES) >= row->base_offset)
			*base += WORD;
		break;
	case COZ_FRAME_SAVED_SP:
		if (!read_word(cursor, value + row->base_offset, base))
			return false;
		*base += WORD;
		break;
	case COZ_FRAME_REALIGNED:
		*saves = value;
		return read_word(cursor, value + row->base_offset, base);
	default:
		return false;
	}
	*saves = *base;
	return true;
}

static __always_inline bool find_return(struct cursor *cursor, const struct coz_unwind_row *row,
					unsigned long base, unsigned long saves)
{
	unsigned long origin = row->return_rule == COZ_RETURN_SAVED ? base : saves;

	if (likely(row->return_rule != COZ_RETURN_REGISTER))
		return base > cursor->sp &&
		       read_word(cursor, origin + row->return_offset, &cursor->ip);
	/* Such a frame may take no room, but only the innermost can be one. */
	return base >= cursor->sp && cursor->regs &&
	       read_register(cursor, row->return_reg, &cursor->ip);
}

static __always_inline bool step_out(struct cursor *cursor, const struct coz_unwind_row *row)
{
	unsigned long base, saves;

	if (!find_base(cursor, row, &base, &saves))
		return false;
	if (row == &frame_pointer_row && (base - cursor->sp > MAX_GUESSED_FRAME || base % WORD))
		return false;
	if (!find_return(cursor, row, base, saves))
		return false;

	/* In an epilogue the slot is already popped, and the register is right as it is. */
	if (row->fp_offset != COZ_FP_NOT_SAVED && saves + row->fp_offset >= cursor->sp)
		cursor->fp_saved_at = saves + row->fp_offset;
	cursor->sp = base;
	cursor->regs = NULL;
	/* The call itself: the next instruction may be another line's, or another function's. */
	cursor->ip--;
	return true;
}

static bool peek_word(unsigned long address, unsigned long *word)
{
	return coz_peek_user(word, address, sizeof(*word));
}

/* Go's code keeps the register, so the sample's value holds in any of its frames. */
static noinline bool find_goroutine(const struct pt_regs *regs, const struct coz_unwind_row *row,
				    unsigned long *sp, unsigned long *ip)
{
	unsigned long thread, goroutine;

	return peek_word(coz_goroutine_of(regs) + COZ_GOROUTINE_THREAD, &thread) &&
	       peek_word(thread + row->base_offset, &goroutine) && goroutine &&
	       peek_word(goroutine + COZ_GOROUTINE_SP, sp) && *sp &&
	       peek_word(goroutine + COZ_GOROUTINE_IP, ip);
}

static __always_inline bool step_to_goroutine(struct cursor *cursor, const struct pt_regs *regs,
					      const struct coz_unwind_row *row)
{
	unsigned long sp, ip;

	if (!find_goroutine(regs, row, &sp, &ip))
		return false;
	cursor->sp = sp;
	cursor->ip = ip + row->return_offset - 1;
	cursor->regs = NULL;
	return true;
}

static struct coz_known_call *slot_for(struct coz_known_calls *known, u64 place)
{
	return &known->calls[hash_64(place, COZ_KNOWN_CALL_BITS)];
}

/* Only a call from a frame of a fixed size, which most are. A step with @row has just worked. */
static void remember_call(struct coz_known_calls *known, u64 place,
			  const struct coz_unwind_row *row)
{
	if (row->rule != COZ_FRAME_REGISTER || row->reg != COZ_DWARF_SP ||
	    row->return_rule != COZ_RETURN_SAVED || row->return_offset != -WORD ||
	    row->base_offset + (long)row->fp_offset < 0)
		return;
	*slot_for(known, place) = (struct coz_known_call){ place, row->base_offset, row->fp_offset };
}

/*
 * The same as step_out(), but quicker, for as long as the calls are known ones in @code. Stores
 * their places from @frame on, and returns where they end.
 */
static __always_inline u64 *follow_known_calls(struct cursor *cursor, const struct code *code,
					       struct coz_known_calls *known, u64 *frame, u64 *end)
{
	while (cursor->ip - code->start < code->size) {
		u64 place = code->place + (cursor->ip - code->start);
		const struct coz_known_call *call = slot_for(known, place);
		unsigned long size = call->frame_size, ip = cursor->ip;
		unsigned long return_at = cursor->sp + size - WORD, at;

		if (call->place != place || frame == end || !fetch(&cursor->copy, return_at))
			break;
		at = return_at - cursor->copy.start;
		/* A recursion needs only one look-up. */
		do {
			*frame++ = place;
			cursor->ip = copied_word(&cursor->copy, at) - 1;
			cursor->sp += size;
			at += size;
		} while (cursor->ip == ip && at < cursor->copy.reach && frame < end);
		if (call->fp_offset != COZ_FP_NOT_SAVED)
			cursor->fp_saved_at = cursor->sp + call->fp_offset;
	}
	return frame;
}

static bool enter_code(struct code *code, struct coz_mappings *mappings,
		       struct coz_objects *objects, unsigned long address)
{
	const struct coz_mapping *mapping = coz_mapping_of(mappings, objects, address);

	if (!mapping)
		return false;
	code->start = mapping->start;
	code->size = mapping->end - mapping->start;
	code->place = mapping->place;
	code->table = coz_unwind_table_of(objects, COZ_PLACE_OBJECT(mapping->place));
	return true;
}

static const struct coz_unwind_row *row_at(struct coz_stack_scratch *scratch,
					   const struct code *code, u64 place)
{
	u32 *hint = &scratch->row_hints[hash_64(place, COZ_ROW_HINT_BITS)];
	const struct coz_unwind_table *table = code->table;
	const struct coz_unwind_row *row = NULL;

	if (table)
		row = coz_unwind_find(table, table->of_space ? (u32)place : COZ_PLACE_OFFSET(place),
				      hint);
	return row && row->rule != COZ_FRAME_UNKNOWN ? row : &frame_pointer_row;
}

unsigned int coz_stack_walk(struct coz_stack_scratch *scratch, struct coz_known_calls *known,
			    struct coz_mappings *mappings, struct coz_objects *objects,
			    struct pt_regs *regs, u64 *frames, bool *is_deep)
{
	struct cursor cursor = {
		.regs = regs,
		.ip = instruction_pointer(regs) - coz_in_syscall(regs),
		.sp = user_stack_pointer(regs),
		.fp = frame_pointer(regs),
		.copy.bytes = scratch->copy,
	};
	u64 *frame = frames, *end = frames + COZ_MAX_FRAMES;
	unsigned int lookups_before = mappings->next;
	struct code code = {};

	frames[0] = 0;
	while (cursor.ip - code.start < code.size ||
	       enter_code(&code, mappings, objects, cursor.ip)) {
		u64 place = code.place ? code.place + (cursor.ip - code.start) : 0;
		const struct coz_unwind_row *row = row_at(scratch, &code, place);

		/* Look-ups are the slow part, and interrupts are off. */
		if (frame == end || mappings->next - lookups_before > COZ_MAX_LOOKUPS) {
			*is_deep = true;
			break;
		}
		*frame++ = place;
		if (!user_64bit_mode(regs))
			break;
		if (unlikely(row->rule == COZ_FRAME_GOROUTINE) ?
		    !step_to_goroutine(&cursor, regs, row) : !step_out(&cursor, row))
			break;
		if (row == &frame_pointer_row || code.table->of_space)
			continue;
		if (frame > frames + 1)
			remember_call(known, place, row);
		frame = follow_known_calls(&cursor, &code, known, frame, end);
	}
	return max_t(unsigned int, frame - frames, 1);
}
