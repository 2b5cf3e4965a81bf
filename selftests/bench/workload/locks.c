// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spinlock;

static void iterate_with_mutex(const struct worker *worker)
{
	pthread_mutex_lock(&mutex);
	work(worker->workload->first);
	pthread_mutex_unlock(&mutex);
	work(worker->workload->second);
	work_done();
}

void run_mutex(const struct workload *workload)
{
	run_workers(workload, iterate_with_mutex);
}

void run_adaptive_mutex(const struct workload *workload)
{
	mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	run_mutex(workload);
}

static void iterate_with_spinlock(const struct worker *worker)
{
	pthread_spin_lock(&spinlock);
	work(worker->workload->first);
	pthread_spin_unlock(&spinlock);
	work(worker->workload->second);
	work_done();
}

void run_spinlock(const struct workload *workload)
{
	pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
	run_workers(workload, iterate_with_spinlock);
}
