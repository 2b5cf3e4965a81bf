// SPDX-License-Identifier: GPL-2.0
#include "arch.h"
#include "stack.h"
#include "unwind.h"

#define WORD			((long)sizeof(unsigned long))
#define PLT_ENTRY_BYTES		16

/* A register further above the stack pointer than this is no frame pointer. */
#define MAX_GUESSED_FRAME	(1UL << 20)

struct cursor {
	struct pt_regs *regs;		/* NULL past the innermost frame */
	unsigned long ip;
	unsigned long sp;
	unsigned long fp;
	unsigned long fp_saved_at;	/* if not 0, fp is there: most frames never need it */
};

static const struct coz_unwind_row frame_pointer_row = {
	.rule = COZ_FRAME_REGISTER,
	.reg = COZ_DWARF_FP,
	.base_offset = 2 * WORD,
	.fp_offset = -2 * WORD,
};

static bool read_word(unsigned long address, unsigned long *word)
{
	return coz_peek_user(word, address, sizeof(*word));
}

static bool read_register(struct cursor *cursor, u8 reg, unsigned long *value)
{
	if (reg == COZ_DWARF_SP) {
		*value = cursor->sp;
	} else if (reg == COZ_DWARF_FP) {
		if (cursor->fp_saved_at && !read_word(cursor->fp_saved_at, &cursor->fp))
			return false;
		cursor->fp_saved_at = 0;
		*value = cursor->fp;
	} else if (cursor->regs) {
		*value = coz_dwarf_register(cursor->regs, reg);
	} else {
		return false;
	}
	return true;
}

/* Finds the caller's stack pointer, and what the row's fp_offset counts from. */
static bool find_base(struct cursor *cursor, const struct coz_unwind_row *row, unsigned long *base,
		      unsigned long *saves)
{
	unsigned long value;

	if (!read_register(cursor, row->reg, &value))
		return false;
	switch (row->rule) {
	case COZ_FRAME_REGISTER:
		*base = value + row->base_offset;
		break;
	case COZ_FRAME_PLT:
		*base = value + WORD;
		if ((long)(cursor->ip % PLT_ENTRY_BYTES) >= row->base_offset)
			*base += WORD;
		break;
	case COZ_FRAME_SAVED_SP:
		if (!read_word(value + row->base_offset, base))
			return false;
		*base += WORD;
		break;
	case COZ_FRAME_REALIGNED:
		*saves = value;
		return read_word(value + row->base_offset, base);
	default:
		return false;
	}
	*saves = *base;
	return true;
}

static bool step_out(struct cursor *cursor, const struct coz_unwind_row *row)
{
	bool guessed = !row || row->rule == COZ_FRAME_UNKNOWN;
	unsigned long base, saves;

	if (guessed)
		row = &frame_pointer_row;
	if (!find_base(cursor, row, &base, &saves) || base <= cursor->sp)
		return false;
	if (guessed && (base - cursor->sp > MAX_GUESSED_FRAME || base % WORD))
		return false;

	/* In an epilogue the slot is already popped, and the register is right as it is. */
	if (row->fp_offset != COZ_FP_NOT_SAVED && saves + row->fp_offset >= cursor->sp)
		cursor->fp_saved_at = saves + row->fp_offset;
	cursor->sp = base;
	cursor->regs = NULL;
	if (!read_word(base - WORD, &cursor->ip))
		return false;
	/* The call itself: the next instruction may be another line's, or another function's. */
	cursor->ip--;
	return true;
}

unsigned int coz_stack_walk(struct coz_mappings *mappings, struct coz_objects *objects,
			    struct pt_regs *regs, u64 *frames)
{
	struct cursor cursor = {
		.regs = regs,
		.ip = instruction_pointer(regs) - coz_in_syscall(regs),
		.sp = user_stack_pointer(regs),
		.fp = frame_pointer(regs),
	};
	unsigned int count = 0;
	u64 place;

	frames[0] = 0;
	while (coz_place_of(mappings, objects, cursor.ip, &place)) {
		frames[count++] = place;
		if (count == COZ_MAX_FRAMES || !user_64bit_mode(regs) ||
		    !step_out(&cursor, coz_unwind_find(objects, place)))
			break;
	}
	return max(count, 1U);
}
