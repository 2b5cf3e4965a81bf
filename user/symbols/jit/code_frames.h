/* SPDX-License-Identifier: GPL-2.0 */
/* Divides a piece of generated code by its frames: from a jitdump's lines, or a JVM's records. */
#ifndef SYMBOLS_JIT_CODE_FRAMES_H
#define SYMBOLS_JIT_CODE_FRAMES_H

#include "symbols/jit/code_table.h"
#include "symbols/jit/hotspot.h"
#include "symbols/jit/script_calls.h"

/* Keeps the lines of @load, if they fit @code, and learns from them where its function ends. */
void code_frames_take_lines(struct jit_code *code, const struct jit_load *load,
			    struct jit_functions *functions);

/* Fills in the stretches and frames of @code. The last two may be NULL. */
void code_frames_read(struct jit_code *code, struct jit_functions *functions,
		      struct hotspot *hotspot, struct script_calls *calls);

/* The span of its stretch number @index. Its frames are from *@first up to *@end. */
struct span code_frames_stretch(const struct jit_code *code, unsigned int index,
				const struct frame **first, const struct frame **end);

#endif
