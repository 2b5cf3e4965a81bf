// SPDX-License-Identifier: GPL-2.0
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void require(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;
	fprintf(stderr, "# %s:%d: required %s (errno: %s)\n", file, line, text, strerror(errno));
	_exit(EXIT_FAILURE);
}

int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

void nap(int64_t ns)
{
	struct timespec length = { .tv_sec = ns / SECOND, .tv_nsec = ns % SECOND };

	nanosleep(&length, NULL);
}

long read_number(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";

	REQUIRE(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return strtol(text, NULL, 10);
}

void write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC);

	require(fd >= 0 && write(fd, text, strlen(text)) >= 0, path, __FILE__, __LINE__);
	close(fd);
}

void write_number(const char *path, long number)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld", number);
	write_text(path, text);
}

bool clock_is_counted(void)
{
	const char *mips = getenv("COZ_MIPS");

	return mips && *mips;
}

int kernel_slowness(void)
{
	static int slowness;

	if (!slowness)
		slowness = access("/sys/kernel/debug/kmemleak", F_OK) ? 1 : 20;
	return slowness;
}

int try_unload(void)
{
	return syscall(SYS_delete_module, "coz", O_NONBLOCK) ? errno : 0;
}

int try_load(void)
{
	const char *path = getenv("COZ_MODULE");
	int fd, error;

	REQUIRE(path);
	fd = open(path, O_RDONLY);
	error = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	close(fd);
	return error;
}
