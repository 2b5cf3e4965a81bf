// SPDX-License-Identifier: GPL-2.0
/*
 * A target for the tests of cozctl, which find its lines by their "line:" comments. It calls tick()
 * 400 times a second in a guest of 250 MIPS, and prints a line at every tenth call.
 */
#include "ticker_chore.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned long ticks;

__attribute__((noipa)) void tock(void)
{
	puts("tock");
}

__attribute__((noipa)) void tick(void)
{
	ticks++;	/* line: tick */
}

__attribute__((noipa)) void never_called(void)
{
	abort();
}

static __attribute__((noipa)) void task(void)
{
	BURN(3 * TURNS_PER_MS / 2);	/* line: task */
}

static void *do_chores(void *unused)
{
	for (;;)
		chore();
	return unused;
}

int main(int argc, char **argv)
{
	unsigned long limit = -1UL;
	int option, status = 0;
	pthread_t thread;

	while ((option = getopt(argc, argv, "n:x:t")) != -1) {
		if (option == 'n')
			limit = strtoul(optarg, NULL, 10);
		else if (option == 'x')
			status = atoi(optarg);
		else if (option != 't')
			errx(2, "usage: ticker [-n TICKS] [-x STATUS] [-t (add a busy thread)]");
		else if (pthread_create(&thread, NULL, do_chores, NULL))
			errx(1, "cannot start a thread");
	}

	setlinebuf(stdout);
	while (ticks < limit) {
		task();
		chore();
		tick();
		if (ticks % 10 == 0)
			tock();
	}
	return status;
}
