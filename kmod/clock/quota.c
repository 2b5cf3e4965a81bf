// SPDX-License-Identifier: GPL-2.0
#include <coz_abi.h>

#include "clock/quota.h"

/* Wasting uses CPU time too, so with all of it due there would be no end. */
#define MAX_WASTED		(COZ_SPEEDUP_SCALE * 9 / 10)

/* A thread that starts while its quota is being wasted has run for up to this long when it finds out. */
#define FIRST_SAMPLE_NS		1000000

void coz_quota_charge(struct coz_quota *quota, struct coz_clock *clock)
{
	quota->used_ns += clock->used_ns - clock->charged_used_ns;
	quota->saved_ns += clock->saved_ns - clock->charged_saved_ns;
	clock->charged_used_ns = clock->used_ns;
	clock->charged_saved_ns = clock->saved_ns;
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

static bool has_gain_outside(u8 number, const struct coz_epoch *epoch)
{
	return atomic64_read(&epoch->gaining_quotas) & ~(1ULL << number);
}

static bool is_wasted(u8 number, const struct coz_epoch *epoch)
{
	return (epoch->critical_quotas & 1ULL << number) && has_gain_outside(number, epoch);
}

/* After a release, at which the quota has allowed its members no more than @most. */
static void reconcile(u8 number, struct coz_epoch *epoch, struct coz_clock *clock,
		      struct coz_cpu_clock *cpu, s64 most)
{
	s64 total = atomic64_read(&epoch->total);

	if (has_gain_outside(number, epoch)) {
		/* Those who made that gain keep it, also if they get this CPU next. */
		cpu->paid = max(cpu->paid, total);
		clock->held |= coz_clock_must_pause(clock, epoch, true);
	} else if (total > most) {
		/* The quota takes back whatever else was gained, so nobody owes that any more. */
		atomic64_set(&epoch->total, most);
		/* Pairs with the acquire in coz_clock_step(). */
		smp_store_release(&epoch->take_backs, epoch->take_backs + 1);
	}
	/* All the others now pause for what is wasted here. */
	if (is_wasted(number, epoch))
		coz_quota_note_gain(number, epoch, clock);
	if (is_wasted(number, epoch) || !has_gain_outside(number, epoch))
		coz_clock_announce(clock, epoch);
}

bool coz_quota_release(struct coz_quota *quota, u8 number, struct coz_epoch *epoch,
		       struct coz_clock *clock, struct coz_cpu_clock *cpu, u64 throttled_ns)
{
	u64 now = clock->updated;
	s64 length_ns = min_t(s64, throttled_ns, coz_elapsed(epoch->began, now)), most;

	/* A throttle is no part of a pause. */
	if (clock->pausing)
		clock->paid -= max_t(s64, length_ns - clock->unpaid_ns, 0);
	/* The series began before the experiment, and might end if this debt were slept off. */
	if (!quota->released && is_wasted(number, epoch))
		clock->paid = max(clock->paid,
				  min_t(s64, clock->paid + length_ns, atomic64_read(&epoch->total)));
	if (!goes_on(quota, now)) {
		quota->began = now;
		quota->paid = clock->paid;
		quota->used_ns = 0;
		quota->saved_ns = 0;
	}
	quota->released = now;
	most = most_paid(quota, now);
	clock->paid = min(clock->paid + length_ns, most);
	/* For the threads that queue behind it, even if it has come only to pause. */
	*cpu = (struct coz_cpu_clock){
		.epoch = epoch->id,
		.left = now,
		.paid = clock->paid,
		.overhead_ns = clock->overhead_ns,
	};
	coz_virtual_cpus_start(&cpu->more, coz_clock_read(clock));
	clock->waited_ns = 0;
	reconcile(number, epoch, clock, cpu, most);
	return clock->held;
}

/* The total grows no faster than this, in parts of COZ_SPEEDUP_SCALE. */
static u32 most_gained(const struct coz_epoch *epoch)
{
	if (!coz_in_lockstep(epoch))
		return epoch->speedup;
	return epoch->speedup + (COZ_SPEEDUP_SCALE - epoch->speedup) * 2 / COZ_STEP_PARTS;
}

s64 coz_quota_to_waste(const struct coz_quota *quota, u8 number, const struct coz_epoch *epoch,
		       struct coz_clock *clock)
{
	u32 share = min_t(u32, most_gained(epoch), MAX_WASTED);
	s64 first_ns = FIRST_SAMPLE_NS / COZ_SPEEDUP_SCALE * (s64)share, due_ns;

	if (!is_wasted(number, epoch)) {
		clock->leeway_ns = 0;
		return 0;
	}
	due_ns = div_s64(clock->used_ns * share, COZ_SPEEDUP_SCALE) - clock->saved_ns;
	/* Until now there was no gain to keep in step with. */
	if (!clock->leeway_ns)
		clock->unwasted_ns = due_ns - min_t(s64, max_t(s64, due_ns, 0), first_ns);
	/* The next release pays that much. It is never 0, which would make each call the first. */
	clock->leeway_ns = div_s64(quota->period_ns * share, COZ_SPEEDUP_SCALE) + 1;
	due_ns -= clock->unwasted_ns;
	return due_ns < COZ_MIN_PAUSE_NS ? 0 : due_ns;
}
