/* SPDX-License-Identifier: GPL-2.0 */
/* One level of a stack: a function, and the line that it was at. */
#ifndef MODEL_FRAME_H
#define MODEL_FRAME_H

#include "model/target.h"

enum frame_flag {
	FRAME_FUNCTION_IN_SCOPE = 1 << 0,	/* experiments may choose the function */
	FRAME_LINE_IN_SCOPE = 1 << 1,		/* or the line */
	FRAME_INLINED = 1 << 2,			/* into the frame that comes before it */

	/* Of a stack's first frame. */
	FRAME_SOFTIRQ = 1 << 3,			/* the time is no process's */
	FRAME_DEEP = 1 << 4,			/* outer frames were past the depth limit */
	FRAME_CUT = 1 << 5,			/* or could not be read just then */

	FRAME_BINARY_IN_SCOPE = 1 << 6,		/* even if this code of it isn't */
};

#define FRAME_IN_SCOPE	(FRAME_FUNCTION_IN_SCOPE | FRAME_LINE_IN_SCOPE)

/*
 * A value that borrows its strings. Code with no name has its binary's path as a TARGET_BINARIES.
 * A stack also has frames for its process, for a system call and for entering the kernel. That of
 * a wait has none of the kernel but the system call, and ends in what it waits for.
 */
struct frame {
	struct target function;
	const char *file;	/* NULL if the line isn't known */
	unsigned int line;
	unsigned int flags;	/* enum frame_flag */
};

/* @frame must have a file. */
static inline struct target frame_line(const struct frame *frame)
{
	struct target line = frame->function;

	line.kind = TARGET_LINE;
	line.name = frame->file;
	line.line = frame->line;
	return line;
}

#endif
