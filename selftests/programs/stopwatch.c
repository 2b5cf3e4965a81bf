// SPDX-License-Identifier: GPL-2.0
/*
 * stopwatch [FILE]: prints the nanoseconds that a counted loop of a second takes at 250 MIPS. With
 * FILE, it prints those of opening that file, reading it and closing it instead.
 */
#include "../burn.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void read_file(const char *path)
{
	/* One page. Across two, what an uncached read costs depends on where each of them lies. */
	static char block[4096] __attribute__((aligned(4096)));
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(1, "%s", path);
	while (read(fd, block, sizeof(block)) > 0)
		continue;
	close(fd);
}

int main(int argc, char **argv)
{
	long began = now();

	if (argc > 1)
		read_file(argv[1]);
	else
		BURN(1000 * TURNS_PER_MS);
	printf("%ld\n", now() - began);
	return 0;
}
