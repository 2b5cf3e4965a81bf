/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes x86-64 instructions, as far as what each one reads and writes. */
#ifndef SYMBOLS_ELF_OPERATION_H
#define SYMBOLS_ELF_OPERATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OPERATION_MAX_SIZE	15

/* A set of registers has a bit for each of the 16 general ones, and one for the flags. */
#define NR_REGISTERS		17
#define REGISTER_RAX		(1U << 0)
#define REGISTER_FLAGS		(1U << 16)

enum operation_kind {
	OPERATION_STOP,		/* a return, a trap, an indirect jump, or bytes that mean nothing */
	OPERATION_JUMP,
	OPERATION_BRANCH,
	OPERATION_CALL,		/* of a function or the kernel */
	OPERATION_NOP,		/* or a fence */
	OPERATION_PAUSE,
	OPERATION_SIMPLE,	/* moves, compares, adds or subtracts integers */
	OPERATION_MIX,		/* other arithmetic or logic on them */
	OPERATION_EXCHANGE,	/* with memory, or an atomic test and set */
	OPERATION_CAS,
	OPERATION_ATOMIC,	/* any other change of memory under a lock prefix */
	OPERATION_OTHER,
};

struct operation {
	uint64_t address;
	uint64_t target;	/* of a direct jump or call */
	enum operation_kind kind;
	unsigned int size;
	uint32_t reads;
	uint32_t writes;
	unsigned int opcode;	/* equal for the same mnemonic */
	bool is_packed;		/* it computes or stores a vector of several values */

	/* Of its operand in memory. */
	uint32_t addressed_by;
	int32_t displacement;
	bool loads;
	bool stores;
	bool is_wide;		/* of 16 bytes or more */
	bool is_local;		/* at a fixed place in the stack frame */
};

struct operation_decoder;

struct operation_decoder *operation_decoder_new(void);
void operation_decoder_free(struct operation_decoder *decoder);

/* The first instruction of @code, which is at @address. */
struct operation operation_decode(struct operation_decoder *decoder, const uint8_t *code,
				  size_t size, uint64_t address);

static inline uint64_t operation_end(const struct operation *operation)
{
	return operation->address + operation->size;
}

#endif
