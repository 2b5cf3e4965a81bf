// SPDX-License-Identifier: GPL-2.0
/* laggard SECONDS LIBRARY ARGUMENT...: is busy for that long, then loads it and runs its main(). */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#include "../burn.h"

__attribute__((noipa)) void started(void)
{
	asm volatile("");
}

int main(int argc, char **argv)
{
	int (*its_main)(int count, char **arguments);
	void *library;

	if (argc < 3)
		errx(2, "usage: laggard SECONDS LIBRARY ARGUMENT...");
	BURN(atol(argv[1]) * 1000 * TURNS_PER_MS);
	started();
	library = dlopen(argv[2], RTLD_NOW);
	its_main = library ? dlsym(library, "main") : NULL;
	if (!its_main)
		errx(1, "%s", dlerror());
	return its_main(argc - 2, argv + 2);
}
