/* SPDX-License-Identifier: GPL-2.0 */
/* The counted loop with which the tests and benchmarks burn CPU time. */
#ifndef SELFTESTS_BURN_H
#define SELFTESTS_BURN_H

#include <stdint.h>
#include <time.h>

/*
 * A turn is 50 instructions. Most are nops, which take a guest's time but not its emulator's. A
 * macro, so that all of the loop belongs to the line that uses it.
 */
#define BURN(count) do {								\
	int64_t turns_left = (count);							\
											\
	asm volatile("jmp 2f; .balign 64; 1: .fill 48, 1, 0x90; 2: sub $1, %0; jns 1b"	\
		     : "+r"(turns_left) : : "cc");					\
} while (0)

/* In a guest of 250 MIPS. For programs that have no time to calibrate the loop. */
#define TURNS_PER_MS	5000

#define CALIBRATION_NS	20000000

static inline int64_t thread_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000000000L + used.tv_nsec;
}

static inline double measure_turns_per_ns(void)
{
	for (int64_t turns = TURNS_PER_MS;; turns *= 2) {
		int64_t began = thread_cpu_ns(), took;

		BURN(turns);
		took = thread_cpu_ns() - began;
		if (took >= CALIBRATION_NS)
			return (double)turns / took;
	}
}

#endif
