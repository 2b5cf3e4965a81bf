/* SPDX-License-Identifier: GPL-2.0 */
/* From what a JVM says of single instructions to the frames of all its code. */
#ifndef SYMBOLS_JIT_JAVA_FRAMES_H
#define SYMBOLS_JIT_JAVA_FRAMES_H

#include "symbols/jit/code_table.h"
#include "symbols/jit/hotspot.h"

/* Calls @visit for each stretch of @code in turn, with its frames, outermost first. */
void java_frames_read(const struct jit_code *code, struct jit_functions *functions,
		      struct hotspot *hotspot,
		      void (*visit)(uint32_t start, const struct frame *frames, unsigned int count,
				    void *data),
		      void *data);

#endif
