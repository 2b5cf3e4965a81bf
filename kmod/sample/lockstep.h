/* SPDX-License-Identifier: GPL-2.0 */
/* Samples all the CPUs of an experiment at the same moments, and pauses their threads there. */
#ifndef COZ_LOCKSTEP_H
#define COZ_LOCKSTEP_H

#include "clock/experiment.h"
#include "clock/pause.h"

void coz_lockstep_init(void);

/* Once no session is open. */
void coz_lockstep_stop(void);

void coz_lockstep_arm(const struct coz_steps *steps, u64 now);

/* @task runs on this CPU, or is about to. Returns whether it is in lockstep. Needs interrupts off. */
static inline bool coz_lockstep_join(const struct coz_live_experiment *experiment,
				     struct task_struct *task, u64 now)
{
	if (!coz_in_lockstep(&experiment->epoch) || !coz_may_pause(task))
		return false;
	coz_lockstep_arm(&experiment->epoch.steps, now);
	return true;
}

#endif
