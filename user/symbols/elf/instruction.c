// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/instruction.h"

#include <capstone.h>

#define EVEX 0x62

static csh open_decoder(void)
{
	csh decoder;

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder))
		g_error("Capstone was built without x86");
	return decoder;
}

static enum instruction_kind kind_of(csh decoder, const cs_insn *decoded)
{
	switch (decoded->id) {
	case X86_INS_NOP:
		return INSTRUCTION_NOP;
	case X86_INS_JMP: case X86_INS_LJMP:
		return INSTRUCTION_JUMP;
	case X86_INS_LOOP: case X86_INS_LOOPE: case X86_INS_LOOPNE: case X86_INS_XBEGIN:
	case X86_INS_XABORT:
		return INSTRUCTION_BRANCH;
	case X86_INS_UD0: case X86_INS_UD2: case X86_INS_HLT: case X86_INS_INT3:
		return INSTRUCTION_STOP;
	}
	if (cs_insn_group(decoder, decoded, CS_GRP_RET) ||
	    cs_insn_group(decoder, decoded, CS_GRP_IRET))
		return INSTRUCTION_STOP;
	if (cs_insn_group(decoder, decoded, CS_GRP_CALL) ||
	    cs_insn_group(decoder, decoded, CS_GRP_INT))
		return INSTRUCTION_CALL;
	return cs_insn_group(decoder, decoded, CS_GRP_JUMP) ? INSTRUCTION_BRANCH : INSTRUCTION_PLAIN;
}

static uint64_t target_of(csh decoder, const cs_insn *decoded)
{
	const cs_x86_op *operands = decoded->detail->x86.operands;

	if (decoded->id == X86_INS_LEA && operands[1].mem.base == X86_REG_RIP)
		return decoded->address + decoded->size + (uint64_t)operands[1].mem.disp;
	return cs_insn_group(decoder, decoded, CS_GRP_BRANCH_RELATIVE) ? (uint64_t)operands[0].imm : 0;
}

/* Capstone 4 gets the sizes of these wrong: ud1, and AVX-512 with a rounding mode. */
static bool is_doubtful(const cs_insn *decoded)
{
	const uint8_t *bytes = decoded->bytes;

	return g_str_equal(decoded->mnemonic, "ud2b") ||
	       (bytes[0] == EVEX && (bytes[3] & 0x10) && bytes[5] >= 0xc0);
}

GArray *instructions_decode(const uint8_t *code, size_t size, uint64_t address, size_t limit)
{
	GArray *instructions = g_array_new(false, false, sizeof(struct instruction));
	csh decoder = open_decoder();
	cs_insn *decoded;

	cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
	decoded = cs_malloc(decoder);
	while (instructions->len < limit &&
	       cs_disasm_iter(decoder, &code, &size, &address, decoded) && !is_doubtful(decoded)) {
		struct instruction instruction = {
			.address = decoded->address,
			.target = target_of(decoder, decoded),
			.size = decoded->size,
			.kind = kind_of(decoder, decoded),
			.is_return = decoded->id == X86_INS_RET,
		};

		g_array_append_val(instructions, instruction);
	}
	cs_free(decoded, 1);
	cs_close(&decoder);
	return instructions;
}

char *instruction_text(const uint8_t *code, size_t size, uint64_t address)
{
	csh decoder = open_decoder();
	cs_insn *decoded = NULL;
	size_t count;
	char *text;

	cs_option(decoder, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	count = cs_disasm(decoder, code, size, address, 1, &decoded);
	text = count ? g_strjoin(" ", decoded->mnemonic, decoded->op_str, NULL) : g_strdup("unknown");
	cs_free(decoded, count);
	cs_close(&decoder);
	return g_strchomp(text);
}
