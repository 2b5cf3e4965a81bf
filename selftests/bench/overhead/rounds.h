/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One round of a comparison: a span with the profiler, between two half spans without it, which
 * cancels a steady drift. Starting and stopping fall outside the spans.
 */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include "../accuracy/estimate.h"
#include "process.h"

/* Times @timed while cozctl comes to @profiled and goes. For @options, see agent_attach(). */
void round_attached(struct pairs *pairs, const struct process *timed,
		    const struct process *profiled, const char *const *options);

/* For a profiler that launches its program: @plain and the frozen @twin take turns. */
void round_launched(struct pairs *pairs, const struct process *plain, const struct process *twin);

/* How much more time a visit took with the profiler, as a fraction. */
struct estimate rounds_slowdown(const struct pairs *pairs);

#endif
