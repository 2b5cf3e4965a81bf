// SPDX-License-Identifier: GPL-2.0
/*
 * A target with habits that trouble profilers. Like the ticker it calls tick(), and prints a line
 * at every tenth call: here, the number of SIGPROF signals so far.
 *
 *	habits sigprof		runs a profiling timer of its own
 *	habits malloc		spends its time in the allocator
 *	habits load LIBRARY	from SIGUSR1 to the next, has LIBRARY loaded and calls its chore()
 *	habits exec PROGRAM	becomes PROGRAM at SIGUSR1
 */
#include <dlfcn.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static sig_atomic_t profiling_signals, is_prompted;

static void note_signal(int number)
{
	__atomic_add_fetch(number == SIGPROF ? &profiling_signals : &is_prompted, 1,
			   __ATOMIC_RELAXED);
}

__attribute__((noipa)) void tick(void)
{
	static unsigned long ticks;

	if (++ticks % 10 == 0)
		printf("%d\n", __atomic_load_n(&profiling_signals, __ATOMIC_RELAXED));
}

static __attribute__((noipa)) void spin(void)
{
	for (int i = 0; i < 2000000; i++)
		asm volatile("");
}

static __attribute__((noipa)) void *keep(void *memory)
{
	return memory;
}

static __attribute__((noipa)) void allocate(void)
{
	for (int i = 0; i < 300; i++)
		free(keep(calloc(1, 12000)));	/* line: allocate */
}

static void toggle_library(const char *path, void (**work)(void))
{
	static void *library;

	if (library) {
		dlclose(library);
		library = NULL;
		*work = spin;
		return;
	}
	library = dlopen(path, RTLD_NOW);
	*work = library ? dlsym(library, "chore") : NULL;
	if (!*work)
		errx(1, "%s", dlerror());
}

int main(int argc, char **argv)
{
	const struct itimerval often = { { 0, 10000 }, { 0, 10000 } };
	void (*work)(void) = spin;

	if (argc < 2)
		errx(2, "usage: habits sigprof | malloc | load LIBRARY | exec PROGRAM");
	signal(SIGPROF, note_signal);
	signal(SIGUSR1, note_signal);
	if (!strcmp(argv[1], "sigprof"))
		setitimer(ITIMER_PROF, &often, NULL);
	if (!strcmp(argv[1], "malloc"))
		work = allocate;

	setlinebuf(stdout);
	for (;;) {
		work();
		tick();
		if (!__atomic_exchange_n(&is_prompted, 0, __ATOMIC_RELAXED) || argc < 3)
			continue;
		if (!strcmp(argv[1], "load"))
			toggle_library(argv[2], &work);
		else if (execv(argv[2], argv + 2))
			err(1, "%s", argv[2]);
	}
}
