/* SPDX-License-Identifier: GPL-2.0 */
/* The clock of the loops that burn CPU time. */
#ifndef SELFTESTS_TSC_H
#define SELFTESTS_TSC_H

/*
 * A longer gap between two readings is time that something else had the CPU. Emulated on a slow
 * host, a reading itself can take 5 us; an interrupt there takes longer than this.
 */
#define LONGEST_STEP_NS	10000

/*
 * QEMU reads the TSC under one unfair lock for all CPUs. Two loops that did nothing else would
 * starve each other, one by up to 96%, so each reading comes after a short wait. The wait is
 * aligned: across two pages, QEMU runs it so slowly that it passes for an interrupt. A macro, so
 * that the code belongs to its caller's line.
 */
#define READ_TSC() ({							\
	unsigned int turns = 150;					\
									\
	asm volatile(".balign 8; 1: sub $1, %0; jnz 1b"		\
		     : "+r"(turns) : : "cc");				\
	__builtin_ia32_rdtsc();						\
})

#endif
