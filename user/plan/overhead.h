/* SPDX-License-Identifier: GPL-2.0 */
/* From the CPU time that profiling takes on each CPU, to the time that the target's work loses. */
#ifndef PLAN_OVERHEAD_H
#define PLAN_OVERHEAD_H

#include <coz_abi.h>
#include <stddef.h>
#include <stdint.h>

struct overhead;

struct overhead *overhead_new(size_t nr_cpus, uint32_t sample_period_ns);
void overhead_free(struct overhead *overhead);

/*
 * The most that work can have lost to the module since the last call. @totals has the module's
 * figures for each CPU. @span_ns have passed, and the session was awake for @awake_ns of them.
 */
uint64_t overhead_observe(struct overhead *overhead, const struct coz_cpu_cost *totals,
			  uint64_t span_ns, uint64_t awake_ns);

/* The share of the time awake that has lately been lost. */
double overhead_share(const struct overhead *overhead);

/* The share of its time that the members have lately used on @cpu. */
double overhead_busy(const struct overhead *overhead, size_t cpu);

#endif
