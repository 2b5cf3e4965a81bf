// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/operation.h"

#include <capstone.h>
#include <glib.h>
#include <string.h>

/* What is done with the first operand and the flags. Capstone 4 often has that wrong. */
enum use {
	READS = 1 << 0,
	WRITES = 1 << 1,
	TESTS_FLAGS = 1 << 2,
	SETS_FLAGS = 1 << 3,
	UPDATES = READS | WRITES | SETS_FLAGS,
};

struct form {
	enum operation_kind kind;
	unsigned int use;
};

struct operation_decoder {
	csh handle;
	cs_insn *decoded;
	uint32_t registers[X86_REG_ENDING];
};

#define LETTERED(x)	{ X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H }
#define POINTER(x)	{ X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L }
#define NUMBERED(x)	{ X86_REG_R##x, X86_REG_R##x##D, X86_REG_R##x##W, X86_REG_R##x##B }

static const x86_reg register_names[][5] = {
	LETTERED(A), LETTERED(B), LETTERED(C), LETTERED(D),
	POINTER(SI), POINTER(DI), POINTER(BP), POINTER(SP),
	NUMBERED(8), NUMBERED(9), NUMBERED(10), NUMBERED(11),
	NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15),
};

struct operation_decoder *operation_decoder_new(void)
{
	struct operation_decoder *decoder = g_new0(struct operation_decoder, 1);

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->handle))
		g_error("Capstone was built without x86");
	cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder->decoded = cs_malloc(decoder->handle);
	for (size_t i = 0; i < G_N_ELEMENTS(register_names); i++)
		for (size_t j = 0; j < G_N_ELEMENTS(*register_names) && register_names[i][j]; j++)
			decoder->registers[register_names[i][j]] = 1U << i;
	return decoder;
}

void operation_decoder_free(struct operation_decoder *decoder)
{
	cs_free(decoder->decoded, 1);
	cs_close(&decoder->handle);
	g_free(decoder);
}

static bool is_in(const struct operation_decoder *decoder, unsigned int group)
{
	return cs_insn_group(decoder->handle, decoder->decoded, group);
}

static struct form form_by_group(const struct operation_decoder *decoder)
{
	if (is_in(decoder, CS_GRP_RET) || is_in(decoder, CS_GRP_IRET))
		return (struct form){ OPERATION_STOP, 0 };
	if (is_in(decoder, CS_GRP_CALL) || is_in(decoder, CS_GRP_INT))
		return (struct form){ OPERATION_CALL, SETS_FLAGS };
	if (is_in(decoder, CS_GRP_JUMP) || is_in(decoder, CS_GRP_BRANCH_RELATIVE))
		return (struct form){ OPERATION_BRANCH, TESTS_FLAGS };
	if (g_str_has_prefix(decoder->decoded->mnemonic, "cmov"))
		return (struct form){ OPERATION_SIMPLE, READS | WRITES | TESTS_FLAGS };
	if (g_str_has_prefix(decoder->decoded->mnemonic, "set"))
		return (struct form){ OPERATION_SIMPLE, WRITES | TESTS_FLAGS };
	return (struct form){ OPERATION_OTHER, READS | WRITES };
}

static struct form form_of(const struct operation_decoder *decoder)
{
	const cs_x86 *x86 = &decoder->decoded->detail->x86;

	switch (decoder->decoded->id) {
	case X86_INS_UD0: case X86_INS_UD2: case X86_INS_HLT: case X86_INS_INT3: case X86_INS_LJMP:
		return (struct form){ OPERATION_STOP, 0 };
	case X86_INS_JMP:
		return (struct form){ x86->operands[0].type == X86_OP_IMM ? OPERATION_JUMP :
									    OPERATION_STOP, 0 };
	case X86_INS_NOP: case X86_INS_LFENCE: case X86_INS_MFENCE: case X86_INS_SFENCE:
		return (struct form){ OPERATION_NOP, 0 };
	case X86_INS_PAUSE:
		return (struct form){ OPERATION_PAUSE, 0 };
	case X86_INS_MOV: case X86_INS_MOVABS: case X86_INS_MOVZX: case X86_INS_MOVSX:
	case X86_INS_MOVSXD: case X86_INS_LEA: case X86_INS_CDQE: case X86_INS_CWDE:
	case X86_INS_CDQ: case X86_INS_CQO:
		return (struct form){ OPERATION_SIMPLE, WRITES };
	case X86_INS_CMP: case X86_INS_TEST: case X86_INS_BT:
		return (struct form){ OPERATION_SIMPLE, READS | SETS_FLAGS };
	case X86_INS_ADD: case X86_INS_SUB: case X86_INS_INC: case X86_INS_DEC:
		return (struct form){ OPERATION_SIMPLE, UPDATES };
	case X86_INS_AND: case X86_INS_OR: case X86_INS_XOR: case X86_INS_NOT: case X86_INS_NEG:
	case X86_INS_SHL: case X86_INS_SAL: case X86_INS_SHR: case X86_INS_SAR:
		return (struct form){ OPERATION_MIX, UPDATES };
	case X86_INS_IMUL: case X86_INS_MUL: case X86_INS_DIV: case X86_INS_IDIV:
		return (struct form){ OPERATION_MIX, x86->op_count == 1 ? READS | SETS_FLAGS :
						     x86->op_count == 2 ? UPDATES : WRITES | SETS_FLAGS };
	case X86_INS_XCHG:
		return (struct form){ OPERATION_EXCHANGE, READS | WRITES };
	case X86_INS_BTS: case X86_INS_BTR:
		return (struct form){ x86->prefix[0] == X86_PREFIX_LOCK ? OPERATION_EXCHANGE :
									  OPERATION_MIX, UPDATES };
	case X86_INS_CMPXCHG:
		return (struct form){ OPERATION_CAS, UPDATES };
	}
	return form_by_group(decoder);
}

static uint32_t set_of(const struct operation_decoder *decoder, unsigned int name)
{
	return name < X86_REG_ENDING ? decoder->registers[name] : 0;
}

static void add_memory(const struct operation_decoder *decoder, struct operation *operation,
		       const x86_op_mem *memory, unsigned int use)
{
	uint32_t registers = set_of(decoder, memory->base) | set_of(decoder, memory->index);

	if (decoder->decoded->id == X86_INS_LEA) {
		operation->reads |= registers;
		/* Scaling is how compilers multiply by small numbers. */
		if (memory->scale > 1 || memory->base == memory->index)
			operation->kind = OPERATION_MIX;
		return;
	}
	operation->addressed_by = registers;
	operation->displacement = (int32_t)memory->disp;
	operation->loads |= !!(use & READS);
	operation->stores |= !!(use & WRITES);
	/* Where %rbp is no frame pointer, it seldom points past what it is used for. */
	operation->is_local = !memory->index && (memory->base == X86_REG_RSP ||
						 (memory->base == X86_REG_RBP && memory->disp < 0));
}

static void add_operands(const struct operation_decoder *decoder, struct operation *operation,
			 unsigned int first_use)
{
	const cs_detail *detail = decoder->decoded->detail;

	for (unsigned int i = 0; i < detail->x86.op_count; i++) {
		const cs_x86_op *operand = &detail->x86.operands[i];
		unsigned int use = !i || decoder->decoded->id == X86_INS_XCHG ? first_use : READS;

		if (operand->type == X86_OP_MEM) {
			add_memory(decoder, operation, &operand->mem, use);
			operation->is_wide = operand->size >= 16;
		}
		if (operand->type == X86_OP_REG && (use & READS))
			operation->reads |= set_of(decoder, operand->reg);
		if (operand->type == X86_OP_REG && (use & WRITES))
			operation->writes |= set_of(decoder, operand->reg);
	}
	/* A compare-and-swap is left to read only the value that it would store. */
	for (unsigned int i = 0; i < detail->regs_read_count && operation->kind != OPERATION_CAS; i++)
		operation->reads |= set_of(decoder, detail->regs_read[i]);
	for (unsigned int i = 0; i < detail->regs_write_count; i++)
		operation->writes |= set_of(decoder, detail->regs_write[i]);
	operation->reads |= first_use & TESTS_FLAGS ? REGISTER_FLAGS : 0;
	operation->writes |= first_use & SETS_FLAGS ? REGISTER_FLAGS : 0;
}

static void apply_idioms(const cs_insn *decoded, struct operation *operation)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *operands = x86->operands;

	if ((decoded->id == X86_INS_XOR || decoded->id == X86_INS_SUB) &&
	    operands[0].type == X86_OP_REG && operands[1].type == X86_OP_REG &&
	    operands[0].reg == operands[1].reg) {
		operation->kind = OPERATION_SIMPLE;
		operation->reads = 0;
	} else if (operation->kind == OPERATION_CALL || operation->kind == OPERATION_CAS) {
		operation->writes |= REGISTER_RAX;
	} else if (operation->kind == OPERATION_EXCHANGE && !operation->stores) {
		operation->kind = OPERATION_MIX;
	} else if (x86->prefix[0] == X86_PREFIX_LOCK &&
		   (operation->kind == OPERATION_SIMPLE || operation->kind == OPERATION_MIX)) {
		/* On the stack, it is only there as a fence. */
		if (operation->is_local)
			*operation = (struct operation){ operation->address, 0, OPERATION_NOP,
							 .size = operation->size };
		else
			operation->kind = OPERATION_ATOMIC;
	}
}

/* Scalar code also uses whole vector registers, but only to move, clear or mask them. */
static bool is_packed(const cs_insn *decoded, const struct operation *operation)
{
	const char *name = decoded->mnemonic + (decoded->mnemonic[0] == 'v');

	if (!strstr(decoded->op_str, "mm"))
		return false;
	if (operation->stores)
		return operation->is_wide;
	if (strstr(name, "mov") || strstr(name, "or") || strstr(name, "and"))
		return false;
	return name[0] == 'p' || g_str_has_suffix(name, "ps") || g_str_has_suffix(name, "pd");
}

struct operation operation_decode(struct operation_decoder *decoder, const uint8_t *code,
				  size_t size, uint64_t address)
{
	struct operation operation = { .address = address, .kind = OPERATION_STOP };
	const cs_insn *decoded = decoder->decoded;
	struct form form;

	if (!cs_disasm_iter(decoder->handle, &code, &size, &address, decoder->decoded))
		return operation;
	form = form_of(decoder);
	operation.kind = form.kind;
	operation.size = decoded->size;
	if (is_in(decoder, CS_GRP_BRANCH_RELATIVE))
		operation.target = (uint64_t)decoded->detail->x86.operands[0].imm;
	if (form.kind != OPERATION_NOP)
		add_operands(decoder, &operation, form.use);
	apply_idioms(decoded, &operation);
	operation.opcode = decoded->id;
	operation.is_packed = is_packed(decoded, &operation);
	return operation;
}
