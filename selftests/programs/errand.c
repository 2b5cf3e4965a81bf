// SPDX-License-Identifier: GPL-2.0
/*
 * A process that is over in some tens of milliseconds, with three quarters of its work in one line.
 * Its argument is the percentage of that line's work to do, for measuring a real speedup.
 */
#include "ticker_chore.h"

#include <stdlib.h>

#define CHORES 6

static volatile int done;

__attribute__((noipa)) void errand_done(void)
{
	done = 1;
}

static __attribute__((noipa)) void fetch(int64_t turns)
{
	BURN(turns);	/* line: fetch */
}

int main(int argc, char **argv)
{
	uint64_t percent = argc > 1 ? strtoul(argv[1], NULL, 10) : 100;

	fetch(percent * CHORES * 3 * TURNS_PER_MS / 100);
	for (int i = 0; i < CHORES; i++)
		chore();
	errand_done();
	return 0;
}
