/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CPUS_H
#define BENCH_CPUS_H

/* Notes the first two CPUs that we may use, which are then known as 0 and 1. Exits if it can't. */
void cpus_init(void);

/* Confines the calling thread, and whatever it starts from now on. */
void cpus_use(int first, int last);

#endif
