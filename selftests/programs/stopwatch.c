// SPDX-License-Identifier: GPL-2.0
/*
 * stopwatch REST [FILE]: prints the nanoseconds that a counted loop of a second takes at 250 MIPS.
 * With FILE, it prints those of opening that file, reading it and closing it instead.
 *
 * It sleeps for REST seconds before and after. Programs that start or end use the host's files, and
 * the interrupts that answer them would land in each other's loops.
 */
#include "../burn.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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
	long began;

	if (argc < 2)
		errx(2, "usage: stopwatch REST [FILE]");
	sleep(atoi(argv[1]));
	began = now();
	if (argc > 2)
		read_file(argv[2]);
	else
		BURN(1000 * TURNS_PER_MS);
	printf("%ld\n", now() - began);
	sleep(atoi(argv[1]));
	return 0;
}
