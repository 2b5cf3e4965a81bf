// SPDX-License-Identifier: GPL-2.0
/*
 * A target for `cozctl points`. It serves 100 requests a second by the clock. Each calls a tiny
 * function far too often to probe, and one whose name a shell must not see bare.
 */
#include <stdio.h>
#include <time.h>

#define PERIOD_NS	10000000L
#define WORK_NS		2000000L
#define SECOND_NS	1000000000L

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND_NS + time.tv_nsec;
}

static __attribute__((noipa)) unsigned long mix(unsigned long value)
{
	return value * 6364136223846793005UL + 1;
}

static unsigned long digest(long until) __asm__("digest$HOME");

static __attribute__((noipa)) unsigned long digest(long until)
{
	unsigned long value = 0;

	while (now() < until)
		for (int i = 0; i < 2000; i++)
			value = mix(value);
	return value;
}

static __attribute__((noipa)) void serve(void)
{
	printf("%lu\n", digest(now() + WORK_NS) % 10);
	fflush(stdout);
}

int main(void)
{
	for (;;) {
		long due = (now() / PERIOD_NS + 1) * PERIOD_NS;
		struct timespec time = { due / SECOND_NS, due % SECOND_NS };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
		serve();
	}
}
