// SPDX-License-Identifier: GPL-2.0
/*
 * A daemon that forks twice, and then keeps two workers, each of which is replaced after a few
 * requests. It writes its pid to a file, and after the given time the number of workers it has had.
 */
#include "ticker_chore.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORKERS		2
#define REQUESTS	40

static volatile unsigned long served;

__attribute__((noipa)) void serve(void)
{
	served++;
}

static pid_t must_fork(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	return pid;
}

static void start_worker(void)
{
	if (must_fork())
		return;
	for (int i = 0; i < REQUESTS; i++) {
		chore();
		serve();
	}
	_exit(0);
}

static void detach(int status)
{
	if (must_fork())
		_exit(status);
	setsid();
	if (must_fork())
		_exit(0);
}

static void write_number(const char *path, int number)
{
	FILE *file = fopen(path, "w");

	if (!file || fprintf(file, "%d\n", number) < 0 || fclose(file))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	int workers = 0;
	time_t end;

	if (argc != 3)
		errx(2, "usage: prefork SECONDS STATUS");
	end = time(NULL) + atoi(argv[1]);
	detach(atoi(argv[2]));
	write_number("prefork.pid", getpid());
	for (; time(NULL) <= end; workers++) {
		if (workers >= WORKERS)
			wait(NULL);
		start_worker();
	}
	while (wait(NULL) > 0)
		continue;
	write_number("prefork.workers", workers);
	return 0;
}
