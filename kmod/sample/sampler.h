/* SPDX-License-Identifier: GPL-2.0 */
/* One perf cpu-clock event on each CPU, which serves every session. */
#ifndef COZ_SAMPLER_H
#define COZ_SAMPLER_H

#include "clock/arithmetic.h"

#define COZ_SAMPLE_PERIOD_NS	1000000

/* Periods spread evenly over this much, so that no sample's place in a loop tells the next one's. */
#define COZ_SAMPLE_JITTER_NS	(1 << 20)

struct hrtimer;
struct pt_regs;

struct coz_tick {
	struct pt_regs *regs;	/* of the code that was interrupted */
	u64 due;
	u64 time;
	u32 weight_ns;		/* the CPU time that it stands for */
};

/* What a tick found on the CPU: no member to sample, one that pauses, or one that runs. */
enum coz_occupant { COZ_OCCUPANT_NONE, COZ_OCCUPANT_PAUSING, COZ_OCCUPANT_RUNNING };

/* @handler is called in the timer's hard interrupt. */
int coz_sampler_start(enum coz_occupant (*handler)(const struct coz_tick *tick));
void coz_sampler_stop(void);

/*
 * Pauses begin at samples, so a sampler that ran on through them would fall in step with the code
 * that causes them. Instead this CPU's next sample is put off until a member runs here again. Both
 * need interrupts off.
 */
void coz_sampler_hold(u64 now);
void coz_sampler_resume(void);

/* A CPU that members have left alone is not interrupted. Call this, too, when one comes to it. */
void coz_sampler_rearm(void);

/* In a hard interrupt: the timer whose function it is in, or NULL. */
const struct hrtimer *coz_sampler_running_timer(void);

/* For threads that became members while they were running: here, on @cpu, or anywhere. */
void coz_sampler_rearm_here(void);
void coz_sampler_rearm_cpu(unsigned int cpu);
void coz_sampler_rearm_all(void);

#endif
