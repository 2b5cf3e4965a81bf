// SPDX-License-Identifier: GPL-2.0
#include "clock/quota.h"

void coz_quota_charge(struct coz_quota *quota, struct coz_clock *clock)
{
	quota->used_ns += clock->used_ns;
	quota->saved_ns += clock->saved_ns;
	clock->used_ns = 0;
	clock->saved_ns = 0;
}

static s64 most_paid(const struct coz_quota *quota, u64 now)
{
	if (quota->used_ns <= 0 || quota->saved_ns <= 0)
		return quota->paid;
	return quota->paid + mul_u64_u64_div_u64(coz_elapsed(quota->began, now),
						 min(quota->saved_ns, quota->used_ns),
						 quota->used_ns);
}

/* Once a series is under way, pauses that sleep may leave a period or two unthrottled. */
static bool goes_on(const struct coz_quota *quota, u64 now)
{
	u64 half_ns = quota->period_ns / 2;
	u64 periods = (u64)coz_elapsed(quota->began, quota->released) > half_ns ? 3 : 1;

	return quota->released &&
	       (u64)coz_elapsed(quota->released, now) < periods * quota->period_ns + half_ns;
}

void coz_quota_release(struct coz_quota *quota, struct coz_epoch *epoch, struct coz_clock *clock,
		       struct coz_cpu_clock *cpu, u64 throttled_ns)
{
	u64 now = clock->updated;
	s64 length_ns = min_t(s64, throttled_ns, coz_elapsed(epoch->began, now)), most;

	/* A throttle is no part of a pause. */
	if (clock->pausing)
		clock->paid -= length_ns;
	if (!goes_on(quota, now))
		*quota = (struct coz_quota){ quota->period_ns, .began = now, .paid = clock->paid };
	quota->released = now;
	most = most_paid(quota, now);
	clock->paid = min(clock->paid + length_ns, most);
	/* For the threads that queue behind it, even if it has come only to pause. */
	*cpu = (struct coz_cpu_clock){ .epoch = epoch->id, .left = now, .paid = clock->paid };
	clock->waited_ns = 0;
	/* The quota takes back whatever else was gained, so nobody owes that any more. */
	if (atomic64_read(&epoch->total) > most)
		atomic64_set(&epoch->total, most);
	coz_clock_announce(clock, epoch);
}
