/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread can wait for: enum coz_wait, with its names. */
#ifndef MODEL_WAIT_H
#define MODEL_WAIT_H

#include <coz_abi.h>
#include <stdbool.h>

/* The last frame of a sample that spins. To the model, that is a COZ_WAIT_MEMBER on a CPU. */
#define WAIT_SPIN_NAME "spin"

/* As in wait:disk, and the reverse: COZ_WAIT_NONE if there is none. */
const char *wait_name(enum coz_wait wait);
enum coz_wait wait_named(const char *name);

/* Whether the time is that of the calls on the stack, so that experiments speed it up with them. */
static inline bool wait_is_in_call(enum coz_wait wait)
{
	return wait == COZ_WAIT_NONE || (COZ_WAITS_OF_CALLS & 1U << wait);
}

/*
 * Whether the critical path would be shorter by this time if the code on the stack were faster. A
 * thread queues and is throttled in proportion to the CPU time that it uses.
 */
static inline bool wait_is_critical_to_code(enum coz_wait wait)
{
	return wait_is_in_call(wait) || wait == COZ_WAIT_CPU || wait == COZ_WAIT_THROTTLED;
}

#endif
