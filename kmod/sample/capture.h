/* SPDX-License-Identifier: GPL-2.0 */
/* Fills in a sample: who the current thread is, and what it was doing when it was interrupted. */
#ifndef COZ_CAPTURE_H
#define COZ_CAPTURE_H

#include <coz_abi.h>

struct coz_member;
struct coz_stack_scratch;
struct pt_regs;

/* @sample has its time and weight, and COZ_MAX_SAMPLE_WORDS of room. @regs are the interrupt's. */
void coz_capture(struct coz_sample *sample, struct coz_member *member, struct pt_regs *regs,
		 struct coz_stack_scratch *scratch);

#endif
