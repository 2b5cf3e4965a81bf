// SPDX-License-Identifier: GPL-2.0
/* Items of about a microsecond, each marked if WITH_MARK is defined, and a slow point beside. */
#include "../../control.h"
#include "items.h"

#include <coz.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TABLE_SIZE	1024
#define TRIAL_STEPS	1000000
#define TRIALS		50

uint64_t table[TABLE_SIZE];

enum { HOT_LINE = __LINE__ + 6 };

/* It stores, since an atomic add has to wait for stores. Aligned, to be as fast in both builds. */
static __attribute((noinline, aligned(64))) uint64_t work(uint64_t value, long steps)
{
	while (steps--) {
		value = value * 6364136223846793005 + 1442695040888963407;
		table[(value >> 32) % TABLE_SIZE] = value;
	}
	return value;
}

__attribute((noinline)) void progress(struct control *control)
{
	control_count_visit(control);
}

static long steps_in_a_microsecond(void)
{
	clock_t best = CLOCKS_PER_SEC;

	for (int trial = 0; trial < TRIALS; trial++) {
		clock_t start = clock(), taken;

		work(1, TRIAL_STEPS);
		taken = clock() - start;
		if (taken > 0 && taken < best)
			best = taken;
	}
	return TRIAL_STEPS / best;
}

int main(int argc, char **argv)
{
	struct control *control;
	uint64_t value = 1;
	long steps;

	if (argc == 2 && !strcmp(argv[1], "--steps"))
		return printf("%ld\n", steps_in_a_microsecond()) < 0;
	if (argc == 2 && !strcmp(argv[1], "--hot-line"))
		return printf("%s:%d\n", __FILE__, HOT_LINE) < 0;
	if (argc != 3)
		errx(2, "give --steps, --hot-line, or CONTROL_FILE STEPS");
	control = control_map(argv[1]);
	steps = atol(argv[2]);
	for (;;) {
		for (int item = 0; item < ITEMS_PER_VISIT; item++) {
			value = work(value, steps);
#ifdef WITH_MARK
			COZ_PROGRESS_NAMED("item");
#endif
		}
		progress(control);
	}
}
