/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of a profiler on a fresh program. The profile's size is noted as it grows, and afterwards
 * each of those prefixes is ranked. The clock starts when the program is running: cozctl's
 * attaching counts, and Coz's start-up doesn't.
 */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#define RACE_STEP_SECONDS 0.25

struct course {
	const char *lines;	/* how many are hot, which names it on the command line */
	const char *program;
	const char *source;	/* the file of its contenders */
	const char *for_coz;	/* the program as Coz needs it, or NULL */
};

/* The time from which line @best was first until the end, or INFINITY if it didn't end first. */
double race_ours(const struct course *course, int best, double seconds);
double race_coz(const struct course *course, int best, double seconds);

#endif
