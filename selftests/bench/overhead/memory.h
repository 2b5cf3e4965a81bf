/* SPDX-License-Identifier: GPL-2.0 */
/* Whether cozctl's memory grows with the length of a run. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include "process.h"

#define MEMORY_LATE 10

/* Anonymous and resident. */
struct memory {
	unsigned long early_kib, late_kib;
};

/* After @seconds of an unguided run, and after MEMORY_LATE times as long. Exits on failure. */
struct memory memory_measure(const struct process *target, double seconds);

#endif
