/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Walks the current thread's user stack, in an interrupt. The stack and the tables may hold
 * anything: the walk only reads, never faults, and ends after COZ_MAX_FRAMES.
 */
#ifndef COZ_STACK_H
#define COZ_STACK_H

#include "sample/place.h"

struct pt_regs;

#define COZ_STACK_COPY_BYTES	512
#define COZ_ROW_HINT_BITS	10
#define COZ_KNOWN_CALL_BITS	9

struct coz_known_call {
	u64 place;
	u32 frame_size;		/* of its caller, with the return address; never 0 */
	s16 fp_offset;		/* as in its row */
};

/*
 * The rows of a session's recent calls on one CPU, by a hash of the place. An object's rows never
 * change, so these stay right until its number has gone round.
 */
struct coz_known_calls {
	struct coz_known_call calls[1 << COZ_KNOWN_CALL_BITS];
};

/* A CPU's room for its walks. */
struct coz_stack_scratch {
	u8 copy[COZ_STACK_COPY_BYTES] __aligned(sizeof(long));
	u32 row_hints[1 << COZ_ROW_HINT_BITS];	/* by a hash of the place */
};

/* Returns how many of @frames it has filled: at least one. Sets *@is_deep if it met a limit. */
unsigned int coz_stack_walk(struct coz_stack_scratch *scratch, struct coz_known_calls *known,
			    struct coz_mappings *mappings, struct coz_objects *objects,
			    struct pt_regs *regs, u64 *frames, bool *is_deep);

#endif
