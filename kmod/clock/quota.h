/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Virtual time under a cgroup's quota. While that throttles, time passes in proportion to the CPU
 * time that the cgroup uses, on the critical path or off it. So the time that may be taken off the
 * clocks is the share of the CPU time that was saved.
 *
 * Pure arithmetic: this also compiles in user space. The caller serialises the calls.
 */
#ifndef COZ_QUOTA_H
#define COZ_QUOTA_H

#include "clock/clock.h"

#define COZ_DEFAULT_QUOTA_PERIOD_NS 100000000

/* An unbroken series of throttled periods. */
struct coz_quota {
	u64 period_ns;
	u64 began;
	u64 released;		/* when a throttle last ended; 0 before the first */
	s64 paid;		/* as it began */
	s64 used_ns;
	s64 saved_ns;
};

/* @clock has left its CPU. */
void coz_quota_charge(struct coz_quota *quota, struct coz_clock *clock);

/* @clock has just taken @cpu, after it was throttled for @throttled_ns. */
void coz_quota_release(struct coz_quota *quota, struct coz_epoch *epoch, struct coz_clock *clock,
		       struct coz_cpu_clock *cpu, u64 throttled_ns);

#endif
