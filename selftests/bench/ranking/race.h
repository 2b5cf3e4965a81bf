/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of a profiler on a fresh indexer. The profile's size is noted as it grows, and afterwards
 * each of those prefixes is ranked. The clock starts when the indexer is running: cozctl's
 * attaching counts, and Coz's start-up doesn't.
 */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#define RACE_TARGET		"ranking-target"
#define RACE_STEP_SECONDS	0.5

/* The time from which line @best was first until the end, or INFINITY if it didn't end first. */
double race_ours(int best, double seconds);
double race_coz(int best, double seconds);

#endif
