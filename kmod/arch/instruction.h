/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which x86 instructions may have a uprobe. The kernel looks only when a process maps the file, then
 * tells nobody, and accepts some that it gets wrong. Its decoder isn't exported.
 */
#ifndef COZ_INSTRUCTION_H
#define COZ_INSTRUCTION_H

#include <linux/types.h>

#define COZ_MAX_INSTRUCTION_BYTES 15

enum coz_instruction_kind {
	COZ_INSTRUCTION_PLAIN,
	COZ_INSTRUCTION_CALL,
	COZ_INSTRUCTION_LONG_NOP,	/* five bytes that do nothing */
	COZ_INSTRUCTION_UNPROBEABLE,	/* some kernel refuses it, or runs it wrongly */
};

/* @code has COZ_MAX_INSTRUCTION_BYTES. For 32-bit code the answer errs on the safe side. */
enum coz_instruction_kind coz_instruction_classify(const __u8 *code);

#endif
