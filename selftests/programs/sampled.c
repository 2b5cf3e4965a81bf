// SPDX-License-Identifier: GPL-2.0
/*
 * Like brief, but sure to be sampled. Samples are a CPU's, so the only one that is due may go to a
 * kernel thread that cuts in. This runs until it has had its CPU for longer than any sample period.
 */
#include <sys/resource.h>
#include <sys/syscall.h>

#include "../burn.h"

/* Long enough for two samples, since one may fall in a softirq, which is no program's. */
#define TURNS (3 * TURNS_PER_MS)

static long switches(void)
{
	static struct rusage usage;
	long call = SYS_getrusage;

	asm volatile("syscall" : "+a"(call) : "D"(RUSAGE_SELF), "S"(&usage) : "rcx", "r11", "memory");
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

int main(void)
{
	long before;

	do {
		before = switches();
		BURN(TURNS);	/* line: sampled */
	} while (switches() != before);
	asm volatile("syscall" : : "a"(SYS_exit_group), "D"(0));
	return 0;
}
