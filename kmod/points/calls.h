/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls that have entered a timed function and not yet returned. A call is known by its frame,
 * and not by its thread. So it may nest or change threads, and one that is unwound disturbs no other.
 */
#ifndef COZ_CALLS_H
#define COZ_CALLS_H

#include "points/latency.h"

struct coz_calls;
struct pt_regs;

struct coz_call_key {
	unsigned long stack;		/* a goroutine, or 0 for a stack that never moves */
	unsigned long frame;		/* where the return address is: from a goroutine's top */
	unsigned long return_address;
	pid_t process;
	u32 slot;
};

struct coz_calls *coz_calls_new(void);
void coz_calls_free(struct coz_calls *calls);

/* The current thread's call, where its stack pointer is at the return address. Never sleeps. */
struct coz_call_key coz_call_key(struct pt_regs *regs, u8 slot, bool is_go);

/* These two need interrupts off. The first tells what it took the place of. */
enum coz_displaced coz_calls_put(struct coz_calls *calls, const struct coz_call_key *key,
				 const struct coz_call_start *start);
bool coz_calls_take(struct coz_calls *calls, const struct coz_call_key *key,
		    struct coz_call_start *start);

#endif
