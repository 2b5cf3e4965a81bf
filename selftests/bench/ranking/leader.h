/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the indexer's lines a profile ranks first: its number, or 0 for none of them. */
#ifndef BENCH_LEADER_H
#define BENCH_LEADER_H

/* By cozctl report. */
int leader_of_ours(const char *path);

/*
 * By the slope of gain against speedup, among lines with @min_experiments above 0%. To favour Coz,
 * all its baselines are pooled and the fit goes through the origin, so one experiment is enough.
 */
int leader_of_coz(const char *path, unsigned int min_experiments);

#endif
