// SPDX-License-Identifier: GPL-2.0
/*
 * A batch job. After some time alone, two threads work in rounds of 0.4 ms, and spin for one another.
 * The arguments are the number of rounds, and the percentage of the hot line's work to do.
 */
#include "../burn.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define TURNS(us)	((int64_t)(us) * TURNS_PER_MS / 1000)

static atomic_long arrivals;
static long rounds, percent;

static void meet(long round)
{
	arrivals++;
	while (arrivals < 2 * round)
		__builtin_ia32_pause();
}

static void *assist(void *unused)
{
	for (long round = 1; round <= rounds; round++) {
		BURN(TURNS(200));
		meet(round);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t partner;

	if (argc != 3)
		return 2;
	rounds = atol(argv[1]);
	percent = atol(argv[2]);
	BURN(rounds * TURNS(100));
	if (pthread_create(&partner, NULL, assist, NULL))
		return 1;
	for (long round = 1; round <= rounds; round++) {
		BURN(TURNS(240) * percent / 100);	/* line: hot */
		BURN(TURNS(160));
		meet(round);
	}
	return pthread_join(partner, NULL);
}
