// SPDX-License-Identifier: GPL-2.0
/*
 * builder MODEL FOLDER COUNT HOW: like a test suite, writes COUNT copies of the program MODEL into
 * FOLDER, one at a time, and runs each. It prints a line for every hundred. HOW is:
 *
 *   distinct   each has its own name and build ID, and is then deleted
 *   kept       the same, but the last 1,000 stay
 *   same       all have one name and build ID, and are deleted
 *   once       one copy is run again and again, with a rest in between
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

#define KEPT	1000
#define REST_US	30000

/* Padded, so that each copy takes some room. */
static char image[64 << 10];
static volatile long done;

__attribute__((noipa)) void tested(void)
{
	done = 1;
}

static char *find_build_id(void)
{
	static const char header[] = "\4\0\0\0\24\0\0\0\3\0\0\0GNU";
	char *note = memmem(image, sizeof(image), header, sizeof(header));

	if (!note)
		errx(1, "the model has no build ID");
	return note + sizeof(header);
}

static void write_copy(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0755);

	if (fd < 0 || write(fd, image, sizeof(image)) != sizeof(image) || close(fd))
		err(1, "can't write %s", path);
}

static void run_copy(char *path)
{
	char *arguments[2] = { path };
	int status = 1;
	pid_t child;

	if (posix_spawn(&child, path, NULL, NULL, arguments, arguments + 1) ||
	    waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed", path);
}

static char *name_of(const char *folder, long number)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/test-%ld", folder, number);
	return path;
}

int main(int argc, char **argv)
{
	bool once, kept, distinct;
	char *build_id;

	if (argc != 5 || read(open(argv[1], O_RDONLY), image, sizeof(image)) <= 0)
		errx(2, "usage: builder MODEL FOLDER COUNT distinct|kept|same|once");
	once = !strcmp(argv[4], "once");
	kept = !strcmp(argv[4], "kept");
	distinct = kept || !strcmp(argv[4], "distinct");
	build_id = find_build_id();
	for (long i = 0; i < atol(argv[3]); i++) {
		long number = distinct ? i : 0;

		memcpy(build_id, &number, sizeof(number));
		if (!once || !i)
			write_copy(name_of(argv[2], number));
		run_copy(name_of(argv[2], number));
		if (once)
			usleep(REST_US);
		else
			unlink(name_of(argv[2], kept ? number - KEPT : number));
		BURN(TURNS_PER_MS / 2);	/* line: builder */
		tested();
		if (i % 100 == 99)
			dprintf(STDOUT_FILENO, "%ld\n", i + 1);
	}
	return 0;
}
