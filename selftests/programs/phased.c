// SPDX-License-Identifier: GPL-2.0
/*
 * Runs in three equal phases, and then exits. Half of each visit is on a line that always runs, and
 * half on a line of that phase. Halving the first gains 25% of the run, and any other 8.3%.
 */
#include "../burn.h"

#define VISITS_PER_PHASE	1250
#define TURNS			(2 * TURNS_PER_MS)

static __attribute__((noipa)) void tick(void)
{
	asm volatile("nop");
}

static __attribute__((noipa)) void early(void)
{
	BURN(TURNS); /* line: early */
}

static __attribute__((noipa)) void middle(void)
{
	BURN(TURNS); /* line: middle */
}

static __attribute__((noipa)) void late(void)
{
	BURN(TURNS); /* line: late */
}

int main(void)
{
	for (int visit = 0; visit < 3 * VISITS_PER_PHASE; visit++) {
		BURN(TURNS); /* line: steady */
		if (visit < VISITS_PER_PHASE)
			early();
		else if (visit < 2 * VISITS_PER_PHASE)
			middle();
		else
			late();
		tick();
	}
	return 0;
}
