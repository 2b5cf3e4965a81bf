// SPDX-License-Identifier: GPL-2.0
/* Passes each form of progress point a known number of times a round. With -f, does no more. */
#define _SDT_HAS_SEMAPHORES 1
#include <stdio.h>
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../burn.h"

#define TURNS (10 * TURNS_PER_MS)

[[gnu::section(".probes")]] unsigned short pointed_guarded_semaphore;
unsigned long sink;

[[gnu::noipa]] static void once(void)
{
	sink++;
}

[[gnu::noipa]] static void note(unsigned long value)
{
	sink += value;
}

[[gnu::always_inline]] static inline void twice(void)
{
	note(sink);
}

[[gnu::always_inline]] static inline void guarded(void)
{
	if (__atomic_load_n(&pointed_guarded_semaphore, __ATOMIC_RELAXED))
		STAP_PROBE(pointed, guarded);
}

[[gnu::noipa]] static void play_round(int turns)
{
	once();
	twice();
	BURN(turns);
	twice();
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		note(i); /* line: thrice */
	for (int i = 0; i < 2; i++) {
		guarded();
		guarded();
	}
	for (int i = 0; i < 5; i++)
		syscall(SYS_getppid);
	for (int i = 0; i < 6; i++)
		sink += getpgrp();
}

int main(int argc, char **argv)
{
	int turns = getopt(argc, argv, "f") == 'f' ? 0 : TURNS;

	puts("ready");
	fflush(stdout);
	for (;;)
		play_round(turns);
}
