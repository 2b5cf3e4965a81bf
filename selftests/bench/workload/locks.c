// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <pthread.h>

static void iterate_with_mutex(const struct worker *worker)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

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
