/* SPDX-License-Identifier: GPL-2.0 */
/* Samples all the CPUs of an experiment at the same moments, and pauses their threads there. */
#ifndef COZ_LOCKSTEP_H
#define COZ_LOCKSTEP_H

#include "clock/experiment.h"

void coz_lockstep_init(void);

/* Once no session is open. */
void coz_lockstep_stop(void);

void coz_lockstep_arm(const struct coz_steps *steps, u64 now);

/* A member runs on this CPU, or is about to. Needs interrupts off. */
static inline void coz_lockstep_join(const struct coz_live_experiment *experiment, u64 now)
{
	if (experiment->epoch.steps.period_ns)
		coz_lockstep_arm(&experiment->epoch.steps, now);
}

#endif
