/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Virtual time under a cgroup's quota. While that throttles, time passes in proportion to the CPU
 * time that the cgroup uses, on the critical path or off it. So the time that may be taken off the
 * clocks is the share of the CPU time that was saved.
 *
 * Pure arithmetic: this also compiles in user space. The caller serialises changes to a quota.
 */
#ifndef COZ_QUOTA_H
#define COZ_QUOTA_H

#include "clock/clock.h"

#define COZ_DEFAULT_QUOTA_PERIOD_NS 100000000

/* One experiment's account of a quota, over an unbroken series of throttled periods. */
struct coz_quota {
	u64 period_ns;		/* never changes, so it needs no lock */
	bool has_run_out;	/* some CPU is throttled; this needs no lock either */
	u64 began;
	u64 released;		/* when a throttle last ended; 0 before the first */
	s64 paid;		/* as it began */
	s64 used_ns;
	s64 saved_ns;
};

/* @clock is under quota @number, which may be COZ_QUOTA_NONE, and has gained time. */
static inline void coz_quota_note_gain(u8 number, struct coz_epoch *epoch, struct coz_clock *clock)
{
	u64 bit = 1ULL << number;

	/* Its quota has a new number. Any thread that still gains under the old one will say so. */
	if (clock->gaining_quota & ~bit)
		atomic64_andnot(clock->gaining_quota, &epoch->gaining_quotas);
	clock->gaining_quota = bit;
	if (!(atomic64_read(&epoch->gaining_quotas) & bit))
		atomic64_or(bit, &epoch->gaining_quotas);
}

/*
 * @clock has spun for @ns. Once one CPU is throttled, others spin away what is left of their slices.
 * A faster program would lose as much of each period, so that is no part of the work.
 */
static inline void coz_quota_note_spin(const struct coz_quota *quota, struct coz_clock *clock, u32 ns)
{
	if (READ_ONCE(quota->has_run_out))
		clock->used_ns -= ns;
}

/* @clock has left its CPU. */
void coz_quota_charge(struct coz_quota *quota, struct coz_clock *clock);

/* Before a thread takes @cpu after a throttle: it did not wait for a member that ran meanwhile. */
static inline void coz_quota_skip_hand_over(struct coz_cpu_clock *cpu, u64 now, u64 throttled_ns)
{
	if (cpu->left > now - throttled_ns)
		cpu->epoch = 0;
}

/* Once @clock has taken it. Returns whether it is to pause before it goes on. */
bool coz_quota_release(struct coz_quota *quota, u8 number, struct coz_epoch *epoch,
		       struct coz_clock *clock, struct coz_cpu_clock *cpu, u64 throttled_ns);

/*
 * A pause that sleeps only takes the place of throttling, and holds nothing up. So to keep in step
 * with gains outside a critical quota, its members waste a share of it. This is how long @clock
 * must spin now, whatever it owes. It also sets the clock's leeway.
 */
s64 coz_quota_to_waste(const struct coz_quota *quota, u8 number, const struct coz_epoch *epoch,
		       struct coz_clock *clock);

#endif
