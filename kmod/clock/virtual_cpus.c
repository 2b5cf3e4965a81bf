// SPDX-License-Identifier: GPL-2.0
#include "clock/virtual_cpus.h"

/* The part of the real CPU that each whole virtual one stands for, in the units of a speedup. */
static u32 part_of_each(u32 speedup)
{
	return max_t(u32, COZ_SPEEDUP_SCALE - speedup, COZ_SPEEDUP_SCALE / COZ_MAX_CPU_FACTOR);
}

void coz_virtual_cpus_start(struct coz_virtual_cpus *cpus, s64 free_at)
{
	cpus->taken = 0;
	cpus->ready = free_at;
	cpus->idle_from = free_at;
	cpus->idle_to = free_at;
	for (u32 i = 0; i < COZ_MAX_CPU_FACTOR; i++)
		cpus->free_at[i] = free_at;
}

/* Of two that are free, the later: the other is kept for a thread that is further behind. */
static bool fits_better(s64 free_at, s64 best, s64 ready)
{
	return best > ready ? free_at < best : free_at <= ready && free_at > best;
}

s64 coz_virtual_cpus_take(struct coz_virtual_cpus *cpus, u32 speedup, s64 ready)
{
	u32 part = part_of_each(speedup), whole = COZ_SPEEDUP_SCALE / part, best = 0;
	s64 backfill_ns = max_t(s64, cpus->idle_to - max(cpus->idle_from, ready), 0);

	for (u32 i = 1; i < whole; i++) {
		if (fits_better(cpus->free_at[i], cpus->free_at[best], ready))
			best = i;
	}
	if (COZ_SPEEDUP_SCALE % part && cpus->free_at[best] > max(ready, cpus->free_at[whole]))
		best = whole;
	cpus->taken = best;
	cpus->ready = ready;
	return max_t(s64, cpus->free_at[best] - ready - backfill_ns, 0);
}

void coz_virtual_cpus_leave(struct coz_virtual_cpus *cpus, u32 speedup, s64 now, u64 stint_ns)
{
	u32 part = part_of_each(speedup), rest = COZ_SPEEDUP_SCALE % part;
	s64 *free_at = &cpus->free_at[cpus->taken];

	if (cpus->ready > *free_at) {
		cpus->idle_from = *free_at;
		cpus->idle_to = cpus->ready;
	} else if (cpus->ready < cpus->idle_to) {
		cpus->idle_to = max(cpus->idle_from, cpus->ready);
	}
	if (rest && cpus->taken == COZ_SPEEDUP_SCALE / part)
		now += div_s64(stint_ns * (part - rest), rest);
	*free_at = max(*free_at, now);
}
