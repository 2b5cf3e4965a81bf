// SPDX-License-Identifier: GPL-2.0
/*
 * patcher SECONDS: sets and clears a breakpoint in code that another CPU keeps running, as the
 * kernel does to patch itself. Prints the patches, the traps, and the traps at a cleared breakpoint.
 */
#include <cpuid.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define INT3	0xcc
#define NOP	0x90
#define RET	0xc3

static atomic_uchar *code;
/* Odd while a patch is under way. */
static atomic_long sequence, sequence_run;
static atomic_long traps, stale_traps;

static void count_trap(int signal)
{
	(void)signal;
	traps++;
}

static void *run_code(void *unused)
{
	for (;;) {
		long began = sequence, traps_before = traps;
		unsigned int word;

		/* A CPU must serialise before it is sure to see another's patch. */
		__get_cpuid(0, &word, &word, &word, &word);
		((void (*)(void))code)();
		if (traps != traps_before && began % 2 == 0 && began == sequence)
			stale_traps++;
		sequence_run = began;
	}
	return unused;
}

static void patch(void)
{
	sequence++;
	code[0] = INT3;
	for (int turns = rand() % 20000; turns > 0; turns--)
		asm volatile("");
	/* CPUs that seldom run at once must still trap once. */
	while (!traps)
		;
	code[0] = NOP;
	sequence++;
	while (sequence_run != sequence)
		;
}

int main(int argc, char **argv)
{
	time_t end = time(NULL) + (argc > 1 ? atoi(argv[1]) : 1);
	pthread_t runner;

	code = mmap(NULL, 2, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return 1;
	code[0] = NOP;
	code[1] = RET;
	signal(SIGTRAP, count_trap);
	if (pthread_create(&runner, NULL, run_code, NULL))
		return 1;
	do {
		patch();
	} while (time(NULL) < end);
	printf("%ld %ld %ld\n", sequence / 2, traps, stale_traps);
	return 0;
}
