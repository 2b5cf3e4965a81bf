// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/unwind_program.h"

#include <dwarf.h>
#include <string.h>

#define RETURN_COLUMN		16
#define WORD			8
#define OPERAND_MASK		0x3f
#define MAX_REMEMBERED		16

/* Where the caller's value of a register is. */
struct save {
	enum { UNCHANGED, UNDEFINED, FROM_BASE, FROM_FP, IN_REGISTER, ELSEWHERE } kind;
	uint64_t offset;	/* or the register */
};

struct frame {
	enum coz_frame_rule rule;
	uint64_t reg;
	uint64_t offset;
	struct save fp;
	struct save return_address;
};

struct machine {
	const struct fde *fde;
	struct bytes code;
	uint64_t location;
	GArray *rows;
	struct frame frame;
	struct frame initial;
	struct frame *remembered;
	unsigned int depth;
};

static bool say_the_same(const struct coz_unwind_row *a, const struct coz_unwind_row *b)
{
	return a->rule == b->rule && a->reg == b->reg && a->base_offset == b->base_offset &&
	       a->fp_offset == b->fp_offset && a->return_rule == b->return_rule &&
	       a->return_offset == b->return_offset && a->return_reg == b->return_reg;
}

static const struct coz_unwind_row *last_row(const GArray *rows)
{
	return &g_array_index(rows, struct coz_unwind_row, rows->len - 1);
}

void unwind_append(GArray *rows, struct coz_unwind_row row)
{
	if (rows->len && last_row(rows)->offset == row.offset)
		g_array_set_size(rows, rows->len - 1);
	if (rows->len ? !say_the_same(last_row(rows), &row) : row.rule != COZ_FRAME_UNKNOWN)
		g_array_append_val(rows, row);
}

static struct coz_unwind_row bare_row(uint64_t offset, enum coz_frame_rule rule)
{
	return (struct coz_unwind_row){
		.offset = (uint32_t)offset,
		.rule = rule,
		.fp_offset = COZ_FP_NOT_SAVED,
	};
}

void unwind_append_gap(GArray *rows, uint64_t offset)
{
	unwind_append(rows, bare_row(offset, COZ_FRAME_UNKNOWN));
}

static bool set_return(struct coz_unwind_row *row, struct save save)
{
	if (save.kind == IN_REGISTER) {
		row->return_rule = COZ_RETURN_REGISTER;
		row->return_reg = (uint8_t)save.offset;
		return save.offset < COZ_UNWIND_REGISTERS;
	}
	row->return_rule = COZ_RETURN_SAVED;
	row->return_offset = (int16_t)save.offset;
	return save.kind == FROM_BASE && row->return_offset == (int64_t)save.offset;
}

static struct coz_unwind_row flatten(const struct frame *frame, uint64_t location)
{
	struct coz_unwind_row row = bare_row(location, frame->rule);
	int64_t base_offset = (int64_t)frame->offset, fp_offset = (int64_t)frame->fp.offset;
	bool finds_fp = frame->rule == COZ_FRAME_REALIGNED ?
			frame->fp.kind == FROM_FP && frame->reg == UNWIND_FP :
			frame->fp.kind == FROM_BASE;

	if (frame->return_address.kind == UNDEFINED)
		return bare_row(location, COZ_FRAME_OUTERMOST);
	if (frame->rule == COZ_FRAME_UNKNOWN || !set_return(&row, frame->return_address) ||
	    frame->reg >= COZ_UNWIND_REGISTERS || base_offset != (int32_t)base_offset)
		return bare_row(location, COZ_FRAME_UNKNOWN);
	row.reg = (uint8_t)frame->reg;
	row.base_offset = (int32_t)base_offset;
	if (finds_fp && fp_offset == (int16_t)fp_offset)
		row.fp_offset = (int16_t)fp_offset;
	return row;
}

static void advance(struct machine *machine, uint64_t steps)
{
	uint64_t distance = steps * machine->fde->code_factor;

	if (machine->code.damaged)
		return;
	unwind_append(machine->rows, flatten(&machine->frame, machine->location));
	machine->location += MIN(distance, machine->fde->code.end - machine->location);
}

static void set_save(struct machine *machine, uint64_t reg, struct save save)
{
	if (reg == UNWIND_FP)
		machine->frame.fp = save;
	else if (reg == RETURN_COLUMN)
		machine->frame.return_address = save;
}

static void restore(struct machine *machine, uint64_t reg)
{
	set_save(machine, reg,
		 reg == UNWIND_FP ? machine->initial.fp : machine->initial.return_address);
}

static struct save from_base(const struct machine *machine, uint64_t factored)
{
	return (struct save){ FROM_BASE, factored * machine->fde->data_factor };
}

static struct bytes take_block(struct bytes *code)
{
	return bytes_take(code, bytes_uleb(code));
}

static bool is_exactly(const struct bytes *bytes, const uint8_t *expected, size_t size)
{
	return bytes_left(bytes) == size && !memcmp(bytes->next, expected, size);
}

/* What linkers write after "sp + 8": whether an entry's push has run depends on ip % 16. */
static bool is_plt_expression(const struct bytes *rest, uint64_t *threshold)
{
	uint8_t expected[] = { DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and, DW_OP_lit0, DW_OP_ge,
			       DW_OP_lit3, DW_OP_shl, DW_OP_plus };
	const size_t literal = 4;

	if (bytes_left(rest) != sizeof(expected))
		return false;
	expected[literal] = rest->next[literal];
	*threshold = (uint64_t)expected[literal] - DW_OP_lit0;
	return *threshold < 16 && is_exactly(rest, expected, sizeof(expected));
}

static void define_base_by_expression(struct frame *frame, struct bytes expression)
{
	static const uint8_t realigned[] = { DW_OP_deref };
	static const uint8_t saved_sp[] = { DW_OP_deref, DW_OP_plus_uconst, WORD };

	frame->reg = bytes_fixed(&expression, 1) - DW_OP_breg0;
	frame->offset = bytes_sleb(&expression);
	if (is_exactly(&expression, realigned, sizeof(realigned)))
		frame->rule = COZ_FRAME_REALIGNED;
	else if (is_exactly(&expression, saved_sp, sizeof(saved_sp)))
		frame->rule = COZ_FRAME_SAVED_SP;
	else if (frame->offset == WORD && is_plt_expression(&expression, &frame->offset))
		frame->rule = COZ_FRAME_PLT;
	else
		frame->rule = COZ_FRAME_UNKNOWN;
}

static struct save save_by_expression(struct bytes expression)
{
	bool from_fp = bytes_fixed(&expression, 1) == DW_OP_breg0 + UNWIND_FP;
	uint64_t offset = bytes_sleb(&expression);

	return (struct save){ from_fp && !bytes_left(&expression) ? FROM_FP : ELSEWHERE, offset };
}

/* Each of the next three is false if @opcode is not of its kind. */
static bool run_base_instruction(struct machine *machine, uint64_t opcode)
{
	struct frame *frame = &machine->frame;
	struct bytes *code = &machine->code;

	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
	    opcode == DW_CFA_def_cfa_register) {
		frame->rule = COZ_FRAME_REGISTER;
		frame->reg = bytes_uleb(code);
	}
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		frame->offset = bytes_uleb(code);
	else if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
		frame->offset = bytes_sleb(code) * machine->fde->data_factor;
	else if (opcode == DW_CFA_def_cfa_expression)
		define_base_by_expression(frame, take_block(code));
	else
		return opcode == DW_CFA_def_cfa_register;
	return true;
}

static bool run_register_instruction(struct machine *machine, uint64_t opcode)
{
	struct bytes *code = &machine->code;
	uint64_t reg = bytes_uleb(code);
	struct save save = { ELSEWHERE, 0 };

	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		save = from_base(machine, bytes_leb(code, opcode == DW_CFA_offset_extended_sf));
		break;
	case DW_CFA_restore_extended:
		restore(machine, reg);
		return true;
	case DW_CFA_undefined:
		save.kind = UNDEFINED;
		break;
	case DW_CFA_same_value:
		save.kind = UNCHANGED;
		break;
	case DW_CFA_register:
		save = (struct save){ IN_REGISTER, bytes_uleb(code) };
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		bytes_uleb(code);
		break;
	case DW_CFA_expression:
		save = save_by_expression(take_block(code));
		break;
	case DW_CFA_val_expression:
		take_block(code);
		break;
	default:
		return false;
	}
	set_save(machine, reg, save);
	return true;
}

static bool run_short_instruction(struct machine *machine, uint64_t opcode)
{
	uint64_t operand = opcode & OPERAND_MASK;

	switch (opcode - operand) {
	case DW_CFA_advance_loc:
		advance(machine, operand);
		return true;
	case DW_CFA_offset:
		set_save(machine, operand, from_base(machine, bytes_uleb(&machine->code)));
		return true;
	case DW_CFA_restore:
		restore(machine, operand);
		return true;
	default:
		return false;
	}
}

static bool run_instruction(struct machine *machine, uint64_t opcode)
{
	switch (opcode) {
	case DW_CFA_nop:
		return true;
	case DW_CFA_GNU_args_size:
		bytes_uleb(&machine->code);
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance(machine, bytes_fixed(&machine->code, 1U << (opcode - DW_CFA_advance_loc1)));
		return true;
	case DW_CFA_remember_state:
		if (machine->depth == MAX_REMEMBERED)
			return false;
		machine->remembered[machine->depth++] = machine->frame;
		return true;
	case DW_CFA_restore_state:
		if (!machine->depth)
			return false;
		machine->frame = machine->remembered[--machine->depth];
		return true;
	default:
		return run_short_instruction(machine, opcode) ||
		       run_base_instruction(machine, opcode) ||
		       run_register_instruction(machine, opcode);
	}
}

static bool run_all(struct machine *machine, struct bytes code)
{
	machine->code = code;
	while (bytes_left(&machine->code) && machine->location < machine->fde->code.end) {
		if (!run_instruction(machine, bytes_fixed(&machine->code, 1)) ||
		    machine->code.damaged)
			return false;
	}
	return true;
}

void unwind_run(GArray *rows, const struct fde *fde)
{
	struct frame remembered[MAX_REMEMBERED];
	struct machine machine = {
		.fde = fde,
		.location = fde->code.start,
		.rows = rows,
		.remembered = remembered,
	};

	if (fde->is_signal_frame) {
		unwind_append(rows, bare_row(fde->code.start, COZ_FRAME_OUTERMOST));
		machine.location = fde->code.end;
	} else if (run_all(&machine, fde->prelude)) {
		machine.initial = machine.frame;
		if (run_all(&machine, fde->program)) {
			unwind_append(rows, flatten(&machine.frame, machine.location));
			machine.location = fde->code.end;
		}
	}
	unwind_append_gap(rows, machine.location);
}
