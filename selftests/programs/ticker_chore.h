/* SPDX-License-Identifier: GPL-2.0 */
/* Part of ticker.c, apart so that a source scope has two files to choose between. */
#ifndef TICKER_CHORE_H
#define TICKER_CHORE_H

#include <stdint.h>

/* A macro, so that all of the loop belongs to the line that uses it. */
#define SPIN(cycles) do {					\
	uint64_t end = __builtin_ia32_rdtsc() + (cycles);	\
								\
	while (__builtin_ia32_rdtsc() < end)			\
		;						\
} while (0)

static __attribute__((noipa)) void chore(void)
{
	SPIN(2000000);	/* line: chore */
}

#endif
