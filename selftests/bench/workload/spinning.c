// SPDX-License-Identifier: GPL-2.0
/* Threads that wait for one another without sleeping. */
#include "workload.h"

#define RING_SLOTS 4

static atomic_uint arrivals, rounds;

static void meet(const struct worker *worker)
{
	unsigned int round = rounds;

	if (++arrivals == worker->workload->threads) {
		arrivals = 0;
		rounds++;
	}
	while (rounds == round)
		__builtin_ia32_pause();
}

static void iterate_in_step(const struct worker *worker)
{
	work(worker->index ? worker->workload->second : worker->workload->first);
	meet(worker);
	if (!worker->index)
		work_done();
}

void run_spin_barrier(const struct workload *workload)
{
	run_workers(workload, iterate_in_step);
}

static void iterate_in_two_phases(const struct worker *worker)
{
	const struct workload *workload = worker->workload;

	work(worker->index ? workload->second : workload->first);
	meet(worker);
	if (!worker->index) {
		work(workload->second);
		work_done();
	}
	meet(worker);
}

void run_spin_phases(const struct workload *workload)
{
	run_workers(workload, iterate_in_two_phases);
}

static atomic_uint pushed, popped;

static void pass_item(const struct worker *worker)
{
	if (!worker->index) {
		work(worker->workload->first);
		while (pushed - popped == RING_SLOTS)
			__builtin_ia32_pause();
		pushed++;
	} else {
		while (pushed == popped)
			__builtin_ia32_pause();
		popped++;
		work(worker->workload->second);
		work_done();
	}
}

void run_ring(const struct workload *workload)
{
	run_workers(workload, pass_item);
}
