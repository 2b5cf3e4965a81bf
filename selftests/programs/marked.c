// SPDX-License-Identifier: GPL-2.0
/*
 * marked STEPS BATCH SECONDS: items of twice STEPS steps of work, half of which is a request. Every
 * BATCH items are a batch. It prints a line once it has started.
 */
#include <coz.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static __attribute((noinline)) void work(long steps)
{
	unsigned long value = 1;

	while (steps--)
		__asm__ __volatile__("imul %0, %0" : "+r"(value));
}

int main(int argc, char **argv)
{
	long steps, batch;
	time_t end;

	if (argc != 4)
		return 2;
	steps = atol(argv[1]);
	batch = atol(argv[2]);
	end = time(NULL) + atol(argv[3]);
	puts("started");
	fflush(stdout);
	while (time(NULL) <= end) {
		for (long item = 0; item < batch; item++) {
			COZ_BEGIN("request");
			work(steps);
			COZ_END("request");
			work(steps);
			COZ_PROGRESS_NAMED("item");
		}
		COZ_PROGRESS_NAMED("batch");
	}
	return 0;
}
