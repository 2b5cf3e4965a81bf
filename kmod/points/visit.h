/* SPDX-License-Identifier: GPL-2.0 */
/* Visits to progress points, as hooks and samples come upon them. */
#ifndef COZ_VISIT_H
#define COZ_VISIT_H

#include "points/probe_action.h"

struct coz_member;
struct pt_regs;

/* The current thread, @member, is at a probe. Needs interrupts off and no scheduler lock. */
void coz_point_visit(struct coz_member *member, struct coz_probe_action action,
		     struct pt_regs *regs);

void coz_on_syscall(void *unused, struct pt_regs *regs, long number);

/* Reads the counters as @member is sampled. */
void coz_points_poll_at_sample(struct coz_member *member);

/* Reads the counters as @member leaves this CPU, or else leaves that to the CPU's next sample. */
void coz_points_poll_at_switch(struct coz_member *member);
void coz_points_catch_up(void);

#endif
