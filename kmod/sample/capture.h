/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fills in a sample: who a member is, and what it was doing. The sample is this CPU's only one, so
 * interrupts must stay off for as long as it is used.
 */
#ifndef COZ_CAPTURE_H
#define COZ_CAPTURE_H

#include <coz_abi.h>

struct coz_member;
struct pt_regs;

int coz_captures_init(void);
void coz_captures_exit(void);

/* Of the current thread, which an interrupt with @regs has stopped. */
struct coz_sample *coz_capture(struct coz_member *member, u64 time, struct pt_regs *regs,
			       bool with_kernel_frames);

/* Only the current thread's user frames. Unless it @may_lock, its cached mappings have to do. */
struct coz_sample *coz_capture_waiter(struct coz_member *member, u64 time, bool may_lock);

/* With no frames, of a thread that is on this CPU or is taking it. */
struct coz_sample *coz_capture_bare(const struct coz_member *member, u64 time);

#endif
