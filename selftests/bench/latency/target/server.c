// SPDX-License-Identifier: GPL-2.0
/*
 * A server whose threads each take one request after another, from request_begin() to request_end()
 * or, for the few on the slow path, slow_end(). Its shape says where the time and the hot line are.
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
#include <unistd.h>

#include "../../workload/work.h"
#include "server.h"

#define USAGE		"usage: latency-target SHAPE THREADS [SPEEDUP BLOCKS]"
#define MAX_THREADS	16
#define MAX_BLOCK	2000
#define MAX_DEPTH	8

static const struct shape {
	const char *name;
	struct cost common;	/* of every request */
	struct cost slow;	/* more, for one in @every */
	unsigned int every;
	unsigned int block;	/* requests for each thread */
	unsigned int fixed_us;	/* cold CPU time, which never varies */
	unsigned int depth;	/* requests in flight on a thread, if over 1 */
	bool varies;		/* in size */
	bool sleeps;		/* in place of working, but for @fixed_us */
	bool is_random;		/* which are slow */
	bool drains;		/* a thread's requests all end before the next begin */
} shapes[] = {
	{ "slow", { 0, 600 }, { 8000, 0 }, 25, 500, 400, .varies = true },
	{ "common", { 600, 0 }, { 0, 8000 }, 25, 500, 400, .varies = true },
	{ "50ms", { 0, 1000 }, { 50000, 0 }, 50, .block = 400 },
	{ "50ms-random", { 0, 1000 }, { 50000, 0 }, 50, 400, .is_random = true },
	{ "50ms-common", { 1000, 0 }, { 0, 50000 }, 50, .block = 400 },
	{ "500ms", { 0, 0 }, { 500000, 0 }, 50, 200, 1000, .sleeps = true },
	{ "500ms-rarer", { 0, 1000 }, { 500000, 0 }, 500, .block = 500 },
	{ "500ms-sleepy", { 0, 5000 }, { 500000, 0 }, 50, 200, .sleeps = true },
	{ "2s", { 0, 0 }, { 2000000, 0 }, 50, 200, 1000, .sleeps = true },
	{ "2s-rarer", { 0, 0 }, { 2000000, 0 }, 2000, 2000, 1000, .sleeps = true },
	{ "all-500ms", { 300000, 200000 }, .block = 10, .sleeps = true },
	{ "all-2s", { 1200000, 800000 }, .block = 10, .sleeps = true },
	{ "batches", { 0, 1000 }, { 50000, 0 }, 48, 384, .depth = 4, .drains = true },
	{ "queue", { 30000, 20000 }, .block = 80, .depth = 8, .sleeps = true },
}, *shape;

struct server {
	pthread_t thread;
	uint64_t served;
	unsigned short seed[3];
	double *latencies;	/* for one block; NULL to serve for ever */
};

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

static __attribute__((noipa)) void sleep_for(struct cost cost)
{
	if (cost.hot_us)
		NAMED_LINE(hot_sleep_line, usleep(cost.hot_us * work_hot_share()));
	if (cost.cold_us)
		usleep(cost.cold_us);
	/* A tail call would take this frame off the stack. */
	asm volatile("");
}

static void spend(struct cost cost, uint64_t number)
{
	double size = shape->varies ? size_of(number) : 1;

	(shape->sleeps ? sleep_for : work)((struct cost){ cost.hot_us * size, cost.cold_us * size });
}

/* A block has its exact share of slow requests, so that the truth needs no long run. */
static bool is_slow(struct server *server, uint64_t number)
{
	if (shape->is_random && !server->latencies)
		return erand48(server->seed) * shape->every < 1;
	return shape->every && !(number % shape->every);
}

static double begin_request(void)
{
	double start = now_us();

	request_begin();
	return start;
}

static void finish_request(struct server *server)
{
	uint64_t number = server->served++;

	work_cold(shape->fixed_us);
	spend(shape->common, number);
	if (is_slow(server, number)) {
		spend(shape->slow, number / shape->every);
		slow_end();
	} else {
		request_end();
	}
}

/* The first requests of a queue that never drains meet a shorter one, and are not timed. */
static void *run_server(void *argument)
{
	struct server *server = argument;
	uint64_t depth = shape->depth ?: 1, untimed = shape->depth && !shape->drains ? depth : 0;
	double starts[MAX_DEPTH];
	uint64_t begun = 0;

	for (uint64_t ended = 0; !server->latencies || ended < untimed + shape->block; ended++) {
		if (!shape->drains || begun == ended)
			while (begun < ended + depth)
				starts[begun++ % depth] = begin_request();
		finish_request(server);
		if (server->latencies && ended >= untimed)
			server->latencies[ended - untimed] = now_us() - starts[ended % depth];
	}
	return NULL;
}

static void run_servers(struct server *servers, int count)
{
	for (int i = 0; i < count; i++) {
		if (pthread_create(&servers[i].thread, NULL, run_server, &servers[i]))
			errx(1, "cannot start a thread");
		/* Long requests are spread out in time. */
		usleep((shape->common.hot_us + shape->common.cold_us) / count);
	}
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
	static double times[MAX_THREADS * MAX_BLOCK];
	int count = threads * shape->block, tail = count - (count / 100 ?: 1);
	double sum = 0;

	for (int i = 0; i < threads; i++)
		servers[i].latencies = times + i * shape->block;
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

	for (size_t i = 0; threads && i < sizeof(shapes) / sizeof(*shapes); i++)
		if (!strcmp(argv[1], shapes[i].name))
			shape = &shapes[i];
	if (threads < 1 || threads > MAX_THREADS || !shape)
		errx(2, USAGE);
	work_init(control);
	for (int i = 0; i < threads; i++) {
		servers[i].served = i * shape->every / threads;
		servers[i].seed[2] = i + 1;
	}
	if (argc == 3) {
		puts(shape->sleeps ? hot_sleep_line : work_hot_line);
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
