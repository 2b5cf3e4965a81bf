/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes x86-64 instructions, as far as where each one goes next. */
#ifndef SYMBOLS_ELF_INSTRUCTION_H
#define SYMBOLS_ELF_INSTRUCTION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_PLAIN,	/* the next one always follows */
	INSTRUCTION_NOP,
	INSTRUCTION_JUMP,
	INSTRUCTION_BRANCH,	/* a conditional jump */
	INSTRUCTION_CALL,	/* of a function or the kernel, which need not return just once */
	INSTRUCTION_STOP,	/* a return or a trap */
};

struct instruction {
	uint64_t address;
	uint64_t target;	/* of a direct jump or call, or of a lea from %rip; else 0 */
	unsigned int size;
	enum instruction_kind kind;
	bool is_return;		/* to the caller, in the usual way */
};

/*
 * A new array of the first @limit instructions of @code, which is at @address. It ends early at
 * anything that is unknown.
 */
GArray *instructions_decode(const uint8_t *code, size_t size, uint64_t address, size_t limit);

/* The first instruction as an assembler would write it, in a new string. */
char *instruction_text(const uint8_t *code, size_t size, uint64_t address);

#endif
