// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <semaphore.h>
#include <time.h>

#define NS_PER_S	1000000000L
#define NAP_NS		2000000

static sem_t requests;

static long total_ns(struct cost cost)
{
	return (cost.hot_us + cost.cold_us) * 1000L;
}

void run_sleeper(const struct workload *workload)
{
	for (;;) {
		struct timespec left = { .tv_nsec = total_ns(workload->second) };

		work(workload->first);
		while (nanosleep(&left, &left))
			;
		work_done();
	}
}

void run_sleeper_beside_hot(const struct workload *workload)
{
	start_unrelated_hot_thread();
	run_sleeper(workload);
}

static void work_or_nap(const struct worker *worker)
{
	if (worker->index) {
		work(worker->workload->second);
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	} else {
		work(worker->workload->first);
		work_done();
	}
}

void run_beside_sleeper(const struct workload *workload)
{
	stay_on_this_cpu();
	run_workers(workload, work_or_nap);
}

/* The server is busy for half of the time. */
static void *arrive_on_time(void *data)
{
	const struct workload *workload = data;
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (;;) {
		next.tv_nsec += 2 * total_ns(workload->first);
		next.tv_sec += next.tv_nsec / NS_PER_S;
		next.tv_nsec %= NS_PER_S;
		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL))
			;
		sem_post(&requests);
	}
	return NULL;
}

void run_rate_limited(const struct workload *workload)
{
	sem_init(&requests, 0, 0);
	start_thread(arrive_on_time, workload);
	for (;;) {
		while (sem_wait(&requests))
			;
		work(workload->first);
		work_done();
	}
}
