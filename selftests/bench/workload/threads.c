// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <sched.h>
#include <err.h>
#include <errno.h>

static pthread_barrier_t barrier;

pthread_t start_thread(void *(*run)(void *data), const void *data)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run, (void *)data);
	if (errno)
		err(1, "cannot start a thread");
	return thread;
}

static void *run_hot_line(void *unused)
{
	for (;;)
		work_hot(1000);
	return unused;
}

void start_unrelated_hot_thread(void)
{
	start_thread(run_hot_line, NULL);
}

static void *iterate_for_ever(void *data)
{
	const struct worker *worker = data;

	for (;;)
		worker->iterate(worker);
	return NULL;
}

void stay_on_this_cpu(void)
{
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
}

void run_workers(const struct workload *workload, void (*iterate)(const struct worker *worker))
{
	struct worker workers[workload->threads];

	for (unsigned int i = 0; i < workload->threads; i++) {
		workers[i] = (struct worker){ workload, i, iterate };
		if (i)
			start_thread(iterate_for_ever, &workers[i]);
	}
	iterate_for_ever(&workers[0]);
}

static void do_own_share(const struct worker *worker)
{
	work(worker->index ? worker->workload->second : worker->workload->first);
}

static void iterate_alone(const struct worker *worker)
{
	do_own_share(worker);
	work_done();
}

void run_independent(const struct workload *workload)
{
	run_workers(workload, iterate_alone);
}

static void iterate_in_step(const struct worker *worker)
{
	do_own_share(worker);
	pthread_barrier_wait(&barrier);
	if (!worker->index)
		work_done();
}

void run_barrier(const struct workload *workload)
{
	pthread_barrier_init(&barrier, NULL, workload->threads);
	run_workers(workload, iterate_in_step);
}

static void *work_once(void *cost)
{
	work(*(const struct cost *)cost);
	return NULL;
}

void run_short_lived(const struct workload *workload)
{
	pthread_t threads[workload->threads];

	for (;;) {
		for (unsigned int i = 0; i < workload->threads; i++)
			threads[i] = start_thread(work_once,
						  i ? &workload->second : &workload->first);
		for (unsigned int i = 0; i < workload->threads; i++)
			pthread_join(threads[i], NULL);
		work_done();
	}
}
