// SPDX-License-Identifier: GPL-2.0
/* The programs whose slowdown is measured. They run until killed. */
#include "../../workload/work.h"
#include "../cpus.h"
#include "stacks.h"

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define VISIT_US	2000
#define TRIPS_PER_VISIT	100
#define LOCKED_US	50
#define UNLOCKED_US	20
#define STACK_BYTES	65536

static const char usage[] =
	"usage: overhead-target CONTROL_FILE KIND IDLE_THREADS\n"
	"       overhead-target --hot-line\n"
	"KIND: compute (on CPU 0), rivals (two threads on CPU 1),\n"
	"      pipe-apart (a ping-pong between the CPUs), pipe-together (on CPU 0),\n"
	"      deep (as compute, under 30 frames), branching (ever new stacks),\n"
	"      mutex (two threads hand it over every 50 us)\n";

static int ping[2], pong[2];

static void start_thread(void *(*body)(void *))
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setguardsize(&attributes, 0);
	if (pthread_create(&thread, &attributes, body, NULL))
		errx(1, "cannot start a thread; raise ulimit -u");
	pthread_attr_destroy(&attributes);
}

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static void *compute(void *unused)
{
	for (;;) {
		work_hot(VISIT_US / 2);
		work_cold(VISIT_US / 2);
		work_done();
	}
	return unused;
}

static void *contend(void *unused)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	for (;;) {
		pthread_mutex_lock(&mutex);
		work_hot(LOCKED_US);
		pthread_mutex_unlock(&mutex);
		work_cold(UNLOCKED_US);
		work_done();
	}
	return unused;
}

static void send_byte(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "cannot write to a pipe");
}

static void receive_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "cannot read from a pipe");
}

static void *echo(void *unused)
{
	for (;;) {
		receive_byte(ping[0]);
		send_byte(pong[1]);
	}
	return unused;
}

static void ping_pong(int echo_cpu)
{
	if (pipe(ping) || pipe(pong))
		err(1, "cannot create a pipe");
	cpus_use(echo_cpu, echo_cpu);
	start_thread(echo);
	cpus_use(0, 0);
	for (;;) {
		for (int trip = 0; trip < TRIPS_PER_VISIT; trip++) {
			send_byte(ping[1]);
			receive_byte(pong[0]);
		}
		work_done();
	}
}

/* Returns only if there is no such @kind. */
static void run(const char *kind)
{
	if (!strcmp(kind, "compute")) {
		cpus_use(0, 0);
		compute(NULL);
	} else if (!strcmp(kind, "deep")) {
		cpus_use(0, 0);
		stacks_descend(compute);
	} else if (!strcmp(kind, "branching")) {
		cpus_use(0, 0);
		stacks_branch();
	} else if (!strcmp(kind, "rivals")) {
		cpus_use(1, 1);
		start_thread(compute);
		compute(NULL);
	} else if (!strcmp(kind, "mutex")) {
		cpus_use(1, 1);
		start_thread(contend);
		cpus_use(0, 0);
		contend(NULL);
	} else if (!strcmp(kind, "pipe-apart")) {
		ping_pong(1);
	} else if (!strcmp(kind, "pipe-together")) {
		ping_pong(0);
	}
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--hot-line")) {
		puts(work_hot_line);
		return 0;
	}
	if (argc == 4) {
		/* A launcher may stand between us and the driver. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		cpus_init();
		work_init(control_map(argv[1]));
		for (int left = atoi(argv[3]); left > 0; left--)
			start_thread(idle);
		run(argv[2]);
	}
	fputs(usage, stderr);
	return 2;
}
