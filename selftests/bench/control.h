/* SPDX-License-Identifier: GPL-2.0 */
/* What a running workload shares with its driver, through a mapped file. */
#ifndef BENCH_CONTROL_H
#define BENCH_CONTROL_H

#include <stdatomic.h>
#include <stdint.h>

/* One word, so that the two always agree and no paused thread can hold a lock. Both wrap. */
struct visits {
	uint32_t count;
	uint32_t last_us;
};

struct control {
	_Atomic struct visits visits;
	atomic_uint speedup;	/* the percentage really taken off the hot line */
	double turns_per_ns;	/* of BURN() */
};

/*
 * Maps @path, which is created if need be, or fresh memory if it is NULL. Exits on failure. The
 * first to map it calibrates the loop, so all of a driver's programs do the same work, and none
 * takes a profiler's cost for a slower CPU.
 */
struct control *control_map(const char *path);
void control_unmap(struct control *control);

void control_count_visit(struct control *control);

#endif
