/* SPDX-License-Identifier: GPL-2.0 */
/* Which line of the file @source a profile ranks first: its number, or 0 for none of them. */
#ifndef BENCH_LEADER_H
#define BENCH_LEADER_H

/* By cozctl report. */
int leader_of_ours(const char *path, const char *source);

/*
 * By the slope of gain against speedup, among lines with @min_experiments above 0%. To favour Coz,
 * all its baselines are pooled and the fit goes through the origin, so one experiment is enough.
 */
int leader_of_coz(const char *path, const char *source, unsigned int min_experiments);

#endif
