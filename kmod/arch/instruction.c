// SPDX-License-Identifier: GPL-2.0
#include "arch/instruction.h"

/* It leaves room for all that we read after them. */
#define MAX_PREFIXES	8
#define LONG_NOP_BYTES	5

#define MOD(modrm)	((modrm) >> 6)
#define REG(modrm)	((modrm) >> 3 & 7)
#define RM(modrm)	((modrm) & 7)

enum {
	PREFIX_REFUSED	= 1 << 0,
	PREFIX_16_BITS	= 1 << 1,
	PREFIX_REPEAT	= 1 << 2,
	PREFIX_REX_B	= 1 << 3,
	PREFIX_OTHER	= 1 << 4,
};

static unsigned int prefix_of(__u8 byte)
{
	switch (byte) {
	case 0x26: case 0x2e: case 0x36: case 0x3e:	/* segments; notrack; the 10-byte nop */
	case 0xf0:					/* lock */
		return PREFIX_REFUSED;
	case 0x66:
		return PREFIX_16_BITS;
	case 0xf2: case 0xf3:
		return PREFIX_REPEAT;
	case 0x40 ... 0x4f:
		return byte & 1 ? PREFIX_REX_B : PREFIX_OTHER;
	case 0x64: case 0x65: case 0x67:
		return PREFIX_OTHER;
	default:
		return 0;
	}
}

/* The bytes of a ModRM, with its index byte and its displacement. */
static unsigned int operand_size(const __u8 *modrm)
{
	unsigned int has_index = MOD(*modrm) != 3 && RM(*modrm) == 4;

	if (MOD(*modrm) == 2 || (!MOD(*modrm) && RM(modrm[has_index]) == 5))
		return 1 + has_index + 4;
	return 1 + has_index + (MOD(*modrm) == 1);
}

/* The size, less its prefixes, of what the kernel's insn_is_nop() may take for a nop. Else 0. */
static unsigned int nop_size(const __u8 *opcode)
{
	switch (opcode[0]) {
	case 0x90:
		return 1;
	case 0x0f:
		return opcode[1] == 0x1f ? 2 + operand_size(opcode + 2) : 0;
	case 0x89:	/* mov %reg, %reg */
		return MOD(opcode[1]) == 3 ? 2 : 0;
	case 0x8d:	/* lea 0(%reg), %reg */
		return MOD(opcode[1]) == 1 && opcode[operand_size(opcode + 1)] ?
		       0 : 1 + operand_size(opcode + 1);
	case 0xe9:	/* a jump to the next instruction */
		return opcode[1] | opcode[2] | opcode[3] | opcode[4] ? 0 : 5;
	case 0xeb:
		return opcode[1] ? 0 : 2;
	default:
		return 0;
	}
}

static int is_unprobeable_after_0f(__u8 opcode, unsigned int prefixes)
{
	switch (opcode) {
	/* System instructions and traps. A stepped syscall would block with its signals held. */
	case 0x00: case 0x01: case 0x04 ... 0x0c: case 0x30 ... 0x37:
	case 0x78 ... 0x7b: case 0xae: case 0xb9: case 0xff:
		return 1;
	case 0x80 ... 0x8f:
		return prefixes & PREFIX_16_BITS;
	default:
		return 0;
	}
}

static int is_unprobeable(const __u8 *opcode, unsigned int prefixes)
{
	switch (opcode[0]) {
	/* Invalid in 64-bit code. */
	case 0x06: case 0x07: case 0x0e: case 0x16: case 0x17: case 0x1e: case 0x1f:
	case 0x27: case 0x2f: case 0x37: case 0x3f: case 0x60: case 0x61: case 0x82:
	case 0x9a: case 0xd4 ... 0xd6: case 0xea:
	/* Ports, traps, and changes of segment or privilege. */
	case 0x6c ... 0x6f: case 0x8e: case 0xca ... 0xcf: case 0xe4 ... 0xe7:
	case 0xec ... 0xef: case 0xf1: case 0xf4: case 0xfa: case 0xfb:
	/* pushf would save the flag that steps it, and popf would restore that. */
	case 0x9c: case 0x9d:
	/* AVX. The kernel ignores the prefix, and so skips a vmovdqu as if it were a jg. */
	case 0x62: case 0xc4: case 0xc5:
		return 1;
	case 0x8f:	/* AMD's vector prefix */
	case 0xc6: case 0xc7:	/* transactions */
		return REG(opcode[1]);
	case 0xff:	/* far calls and jumps */
		return REG(opcode[1]) == 3 || REG(opcode[1]) == 5 || REG(opcode[1]) == 7;
	case 0xa4 ... 0xa7: case 0xaa ... 0xaf:	/* each repeat would hit the probe again */
		return prefixes & PREFIX_REPEAT;
	case 0x90:	/* an exchange with %r8 would be skipped as a nop */
		return prefixes & (PREFIX_REX_B | PREFIX_16_BITS);
	case 0x70 ... 0x7f: case 0xe8: case 0xe9: case 0xeb:
		return prefixes & PREFIX_16_BITS;
	case 0x0f:
		return is_unprobeable_after_0f(opcode[1], prefixes);
	default:
		return 0;
	}
}

enum coz_instruction_kind coz_instruction_classify(const __u8 *code)
{
	unsigned int prefixes = 0, count = 0, size;
	const __u8 *opcode;

	while (count <= MAX_PREFIXES && prefix_of(code[count]))
		prefixes |= prefix_of(code[count++]);
	opcode = code + count;
	if (count > MAX_PREFIXES || (prefixes & PREFIX_REFUSED) || is_unprobeable(opcode, prefixes))
		return COZ_INSTRUCTION_UNPROBEABLE;
	if (opcode[0] == 0xe8 || (opcode[0] == 0xff && REG(opcode[1]) == 2))
		return COZ_INSTRUCTION_CALL;
	size = nop_size(opcode);
	return size && count + size == LONG_NOP_BYTES ? COZ_INSTRUCTION_LONG_NOP :
							COZ_INSTRUCTION_PLAIN;
}
