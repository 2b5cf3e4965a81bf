/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The 1 / (1 - speedup) CPUs that a real one stands for, in an experiment on more CPUs. If that is
 * no whole number, the last of them is online for only a part of the time. All times are virtual.
 *
 * Pure arithmetic: this also compiles in user space.
 */
#ifndef COZ_VIRTUAL_CPUS_H
#define COZ_VIRTUAL_CPUS_H

#include <coz_abi.h>

#include "clock/arithmetic.h"

#define COZ_IDLE_SPANS 4

struct coz_idle_span {
	s64 from;
	s64 to;
	s64 idle_ns;	/* taken to be spread evenly over it */
};

struct coz_virtual_cpus {
	u32 taken;		/* by the thread that has the real one */
	s64 ready;		/* when that thread asked for it */
	/* The latest, oldest first. Threads come out of order, so a later one may yet fill them. */
	struct coz_idle_span idle[COZ_IDLE_SPANS];
	s64 free_at[COZ_MAX_CPU_FACTOR];
};

void coz_virtual_cpus_start(struct coz_virtual_cpus *cpus, s64 free_at);

/* For a thread that is ready at @ready. Returns how long it must wait, and takes no time from them. */
s64 coz_virtual_cpus_take(struct coz_virtual_cpus *cpus, u32 speedup, s64 ready);

/* It leaves at @now, having run for @stint_ns. */
void coz_virtual_cpus_leave(struct coz_virtual_cpus *cpus, u32 speedup, s64 now, u64 stint_ns);

/* Gives them outsiders' work, which is ready at @ready. It may be any number of threads'. */
void coz_virtual_cpus_share(struct coz_virtual_cpus *cpus, u32 speedup, s64 ready, u64 work_ns);

#endif
