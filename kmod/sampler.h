/* SPDX-License-Identifier: GPL-2.0 */
/* One perf cpu-clock event on each CPU, which serves every session. */
#ifndef COZ_SAMPLER_H
#define COZ_SAMPLER_H

#include "arithmetic.h"

#define COZ_SAMPLE_PERIOD_NS	1000000

/* Periods spread evenly over this much, so that they can't fall in step with the program. */
#define COZ_SAMPLE_JITTER_NS	(1 << 18)

int coz_sampler_start(void);
void coz_sampler_stop(void);

/*
 * Pauses begin at samples, so a sampler that ran on through them would fall in step with the code
 * that causes them. Instead this CPU's next sample is put off until a member runs here again. Both
 * need interrupts off.
 */
void coz_sampler_hold(u64 now);
void coz_sampler_resume(void);

/* A CPU that members have left alone is not interrupted. Call this, too, when one comes to it. */
void coz_sampler_rouse(void);

/* For threads that became members while they were running: here, on @cpu, or anywhere. */
void coz_sampler_rouse_here(void);
void coz_sampler_rouse_cpu(unsigned int cpu);
void coz_sampler_rouse_all(void);

#endif
