// SPDX-License-Identifier: GPL-2.0
/* Many idle threads or processes, or a storm of short processes. It prints a line when done. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE (64 << 10)

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static void add_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setguardsize(&attributes, 0);
	if (pthread_create(&thread, &attributes, idle, NULL))
		errx(1, "cannot start a thread");
	pthread_attr_destroy(&attributes);
}

static void add_process(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child)
		idle(NULL);
}

/* Copying an address space would take an emulated guest most of the test's time. */
static void run_short_process(void)
{
	pid_t child = vfork();

	if (!child)
		_exit(0);
	if (child < 0 || waitpid(child, NULL, 0) != child)
		err(1, "vfork");
}

int main(int argc, char **argv)
{
	void (*add)(void) = run_short_process;

	if (argc != 3)
		errx(2, "usage: crowd threads|processes|storm COUNT");
	if (!strcmp(argv[1], "threads"))
		add = add_thread;
	else if (!strcmp(argv[1], "processes"))
		add = add_process;
	for (int count = atoi(argv[2]); count > 0; count--)
		add();
	puts("done");
	fflush(stdout);
	if (add != run_short_process)
		idle(NULL);
	return 0;
}
