// SPDX-License-Identifier: GPL-2.0
/*
 * A server whose threads each take one request after another, from request_begin() to request_end()
 * or, for the few on the slow path, slow_end(). The hot line is on the slow path or the common one.
 *
 * Given a speedup, it takes that off the hot line in every other block of requests, and prints each
 * block's mean, p50 and p99 in microseconds. Else it prints the hot line, and serves for ever.
 */
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../workload/work.h"

#define USAGE		"usage: latency-target slow|common THREADS [SPEEDUP BLOCKS]"
#define MAX_THREADS	16
#define COMMON_US	600
#define FIXED_US	400
#define SLOW_US		8000
#define SLOW_EVERY	25
#define BLOCK_REQUESTS	500	/* for each thread */

struct server {
	pthread_t thread;
	uint64_t served;
	double *latencies;	/* for one block; NULL to serve for ever */
};

static bool slow_is_hot;

#define DEFINE_EDGE(name) static __attribute__((noipa)) void name(void) { asm volatile("nop"); }
DEFINE_EDGE(request_begin)
DEFINE_EDGE(request_end)
DEFINE_EDGE(slow_end)

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

/* From 0.5 to 1.5, and evenly spread over any stretch of numbers. */
static double size_of(uint64_t number)
{
	return 0.5 + fmod(number * (sqrt(5) - 1) / 2, 1);
}

static double serve(uint64_t number)
{
	double start = now_us();

	request_begin();
	work_cold(FIXED_US);
	(slow_is_hot ? work_cold : work_hot)(COMMON_US * size_of(number));
	if (number % SLOW_EVERY) {
		request_end();
	} else {
		(slow_is_hot ? work_hot : work_cold)(SLOW_US * size_of(number / SLOW_EVERY));
		slow_end();
	}
	return now_us() - start;
}

static void *run_server(void *argument)
{
	struct server *server = argument;

	while (!server->latencies)
		serve(server->served++);
	for (int i = 0; i < BLOCK_REQUESTS; i++)
		server->latencies[i] = serve(server->served++);
	return NULL;
}

static void run_servers(struct server *servers, int count)
{
	for (int i = 0; i < count; i++)
		if (pthread_create(&servers[i].thread, NULL, run_server, &servers[i]))
			errx(1, "cannot start a thread");
	for (int i = 0; i < count; i++)
		pthread_join(servers[i].thread, NULL);
}

static int compare_times(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void time_block(struct server *servers, int threads)
{
	static double times[MAX_THREADS * BLOCK_REQUESTS];
	int count = threads * BLOCK_REQUESTS, tail = count - count / 100;
	double sum = 0;

	for (int i = 0; i < threads; i++)
		servers[i].latencies = times + i * BLOCK_REQUESTS;
	run_servers(servers, threads);
	qsort(times, count, sizeof(*times), compare_times);
	for (int i = 0; i < count; i++)
		sum += times[i];
	printf("%f %f %f\n", sum / count, times[count / 2], (times[tail - 1] + times[tail]) / 2);
}

int main(int argc, char **argv)
{
	int threads = argc == 3 || argc == 5 ? atoi(argv[2]) : 0;
	struct control *control = control_map(NULL);
	struct server servers[MAX_THREADS] = { 0 };

	if (threads < 1 || threads > MAX_THREADS ||
	    (strcmp(argv[1], "slow") && strcmp(argv[1], "common")))
		errx(2, USAGE);
	slow_is_hot = !strcmp(argv[1], "slow");
	work_init(control);
	for (int i = 0; i < threads; i++)
		servers[i].served = i * SLOW_EVERY / threads;
	if (argc == 3) {
		puts(work_hot_line);
		fflush(stdout);
		run_servers(servers, threads);
		return 0;
	}
	for (int block = 0; block < atoi(argv[4]); block++) {
		control->speedup = block % 2 ? atoi(argv[3]) : 0;
		time_block(servers, threads);
	}
	return 0;
}
