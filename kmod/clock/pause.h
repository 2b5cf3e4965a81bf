/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a thread serve its debt, on its way back to user mode. */
#ifndef COZ_PAUSE_H
#define COZ_PAUSE_H

#include "clock/crowd.h"
#include "members/member.h"

struct coz_live_experiment;

bool coz_may_pause(struct task_struct *task);

/* These two: from a hook on the member's own CPU, with interrupts off and its clock up to date. */
void coz_pause_queue(struct coz_member *member, const struct coz_epoch *epoch);

static inline void coz_pause_if_owing(struct coz_member *member, const struct coz_epoch *epoch)
{
	/* Most calls owe too little for the run queue to matter. */
	if (coz_clock_must_pause(&member->clock, epoch, false) &&
	    coz_clock_must_pause(&member->clock, epoch, coz_cpu_is_crowded()))
		coz_pause_queue(member, epoch);
}

/* The same after coz_clock_step(), in its interrupt. */
void coz_pause_for_step(struct coz_member *member, struct coz_live_experiment *experiment,
			bool in_user_mode);

/* Call it last in a uprobe's handler. It may sleep, for about COZ_MAX_SLEEP_NS at most. */
void coz_pause_at_probe(void);

/* Put these around a pass over the uprobes, which members that are running must not wait for. */
void coz_pause_leave_probes(void);
void coz_pause_return_to_probes(void);

#endif
