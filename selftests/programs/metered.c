// SPDX-License-Identifier: GPL-2.0
/*
 * A target that measures its own speed: about ten times a second it prints the time, in seconds,
 * and the rounds that it has done. A round takes US microseconds in a guest of 250 MIPS, 40% of
 * them in hot(), and every EVERY rounds it calls tick(). With CPU, the rest of each round is handed
 * over a pipe to a thread on that CPU.
 */
#include "../burn.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REPORT_US	100000

static long round_us;
static int there[2], back[2];

__attribute__((noipa)) void tick(void)
{
	static unsigned long ticks;

	__atomic_store_n(&ticks, 1, __ATOMIC_RELAXED);
}

static __attribute__((noipa)) void hot(void)
{
	BURN(round_us * TURNS_PER_MS * 4 / 10000);	/* line: hot */
}

static __attribute__((noipa)) void cold(void)
{
	BURN(round_us * TURNS_PER_MS * 6 / 10000);
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

static void exchange(int out, int in)
{
	char byte = 0;

	if ((out >= 0 && write(out, &byte, 1) != 1) || read(in, &byte, 1) != 1)
		err(1, "cannot use a pipe");
}

static void *serve(void *unused)
{
	for (exchange(-1, there[0]);; exchange(back[1], there[0]))
		cold();
	return unused;
}

static void start_server(int cpu)
{
	pthread_t thread;

	pin(cpu);
	if (pipe(there) || pipe(back) || pthread_create(&thread, NULL, serve, NULL))
		errx(1, "cannot start a thread");
}

static void report(long rounds)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	printf("%ld.%09ld %ld\n", now.tv_sec, now.tv_nsec, rounds);
}

int main(int argc, char **argv)
{
	long every;

	if (argc < 3)
		errx(2, "usage: metered US EVERY [CPU]");
	round_us = atol(argv[1]);
	every = atol(argv[2]);
	if (argc > 3)
		start_server(atoi(argv[3]));
	pin(0);
	setlinebuf(stdout);
	for (long rounds = 1;; rounds++) {
		hot();
		if (argc > 3)
			exchange(there[1], back[0]);
		else
			cold();
		if (rounds % every == 0)
			tick();
		if (rounds % (REPORT_US / round_us) == 0)
			report(rounds);
	}
}
