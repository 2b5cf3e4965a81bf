// SPDX-License-Identifier: GPL-2.0
#include "cpus.h"

#include <err.h>
#include <sched.h>

#define CPUS 2

static int numbers[CPUS];

void cpus_init(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < CPUS)
		errx(1, "this needs %d CPUs to run on", CPUS);
	for (int cpu = 0, found = 0; found < CPUS; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			numbers[found++] = cpu;
	cpus_use(0, 1);
}

void cpus_use(int first, int last)
{
	cpu_set_t chosen;

	CPU_ZERO(&chosen);
	CPU_SET(numbers[first], &chosen);
	CPU_SET(numbers[last], &chosen);
	if (sched_setaffinity(0, sizeof(chosen), &chosen))
		err(1, "cannot set the CPU affinity");
}
