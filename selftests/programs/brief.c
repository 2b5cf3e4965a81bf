// SPDX-License-Identifier: GPL-2.0
/* A program that lives for a sample or two, as a rule. It needs no C library, so it starts fast. */
#include <sys/syscall.h>

#include "../burn.h"

#define TURNS (3 * TURNS_PER_MS / 2)

int main(void)
{
	BURN(TURNS);	/* line: brief */
	asm volatile("syscall" : : "a"(SYS_exit_group), "D"(0));
	return 0;
}
