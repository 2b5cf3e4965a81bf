// SPDX-License-Identifier: GPL-2.0
#include "clock/virtual_cpus.h"

/* Long beside a stint, and short beside a window. */
#define CYCLE_NS	(1ULL << 25)

/* The part of the real CPU that each whole virtual one stands for, in the units of a speedup. */
static u32 part_of_each(u32 speedup)
{
	return max_t(u32, COZ_SPEEDUP_SCALE - speedup, COZ_SPEEDUP_SCALE / COZ_MAX_CPU_FACTOR);
}

/* The oldest two become one, to make room. */
static void add_idle_time(struct coz_virtual_cpus *cpus, s64 from, s64 to)
{
	struct coz_idle_span *idle = cpus->idle;

	if (idle[0].idle_ns) {
		idle[1].from = min(idle[0].from, idle[1].from);
		idle[1].to = max(idle[0].to, idle[1].to);
		idle[1].idle_ns += idle[0].idle_ns;
	}
	memmove(idle, idle + 1, (COZ_IDLE_SPANS - 1) * sizeof(*idle));
	idle[COZ_IDLE_SPANS - 1] = (struct coz_idle_span){ from, to, to - from };
}

static s64 idle_since(const struct coz_idle_span *span, s64 ready)
{
	if (ready <= span->from)
		return span->idle_ns;
	if (ready >= span->to)
		return 0;
	return mul_u64_u64_div_u64(span->idle_ns, span->to - ready, span->to - span->from);
}

static void fill_idle_time(struct coz_virtual_cpus *cpus, s64 ns)
{
	for (u32 i = 0; i < COZ_IDLE_SPANS && ns > 0; i++) {
		struct coz_idle_span *span = &cpus->idle[i];
		s64 filled_ns = min(ns, idle_since(span, cpus->ready));

		if (!filled_ns)
			continue;
		span->to -= mul_u64_u64_div_u64(span->to - span->from, filled_ns, span->idle_ns);
		span->idle_ns -= filled_ns;
		ns -= filled_ns;
	}
}

void coz_virtual_cpus_start(struct coz_virtual_cpus *cpus, s64 free_at)
{
	cpus->taken = 0;
	cpus->ready = free_at;
	memset(cpus->idle, 0, sizeof(cpus->idle));
	for (u32 i = 0; i < COZ_MAX_CPU_FACTOR; i++)
		cpus->free_at[i] = free_at;
}

/* Of two that are free, the later: the other is kept for a thread that is further behind. */
static bool fits_better(s64 free_at, s64 best, s64 ready)
{
	return best > ready ? free_at < best : free_at <= ready && free_at > best;
}

/* How much of each cycle the last CPU is online for. It is 0 if all are whole. */
static u64 online_ns(u32 part)
{
	return div64_u64(CYCLE_NS * (COZ_SPEEDUP_SCALE % part), part);
}

/* When that CPU has run for @ns since @from, and is online to run more. */
static s64 after_online(u64 online, s64 from, u64 ns)
{
	u64 phase = (u64)from % CYCLE_NS, run = min(phase, online) + ns;
	u64 cycles = div64_u64(run, online);

	return from - phase + cycles * CYCLE_NS + (run - cycles * online);
}

s64 coz_virtual_cpus_take(struct coz_virtual_cpus *cpus, u32 speedup, s64 ready)
{
	u32 part = part_of_each(speedup), whole = COZ_SPEEDUP_SCALE / part, best = 0;
	u64 online = online_ns(part);
	s64 backfill_ns = 0;

	for (u32 i = 0; i < COZ_IDLE_SPANS; i++)
		backfill_ns += idle_since(&cpus->idle[i], ready);
	for (u32 i = 1; i < whole; i++) {
		if (fits_better(cpus->free_at[i], cpus->free_at[best], ready))
			best = i;
	}
	if (online) {
		s64 start = after_online(online, max(ready, cpus->free_at[whole]), 0);

		if (start < cpus->free_at[best]) {
			best = whole;
			cpus->free_at[whole] = start;
		}
	}
	cpus->taken = best;
	cpus->ready = ready;
	return max_t(s64, cpus->free_at[best] - ready - backfill_ns, 0);
}

void coz_virtual_cpus_leave(struct coz_virtual_cpus *cpus, u32 speedup, s64 now, u64 stint_ns)
{
	u32 part = part_of_each(speedup);
	s64 *free_at = &cpus->free_at[cpus->taken];
	u64 online = online_ns(part);

	if (cpus->ready > *free_at)
		add_idle_time(cpus, *free_at, cpus->ready);
	else
		fill_idle_time(cpus, min(*free_at, now) - cpus->ready);
	/* What a thread ran past the online time is taken from the next. */
	if (online && cpus->taken == COZ_SPEEDUP_SCALE / part)
		now = max(now, after_online(online, *free_at, stint_ns));
	*free_at = max(*free_at, now);
}

void coz_virtual_cpus_share(struct coz_virtual_cpus *cpus, u32 speedup, s64 ready, u64 work_ns)
{
	u64 each_ns = div64_u64(work_ns * part_of_each(speedup), COZ_SPEEDUP_SCALE) + 1;

	while (work_ns) {
		u64 piece_ns = min(work_ns, each_ns);

		coz_virtual_cpus_leave(cpus, speedup,
				       ready + coz_virtual_cpus_take(cpus, speedup, ready) + piece_ns,
				       piece_ns);
		work_ns -= piece_ns;
	}
}
