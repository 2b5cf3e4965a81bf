// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#define CAPACITY 4

/* With one thread at each end, at most one waits, so one condition serves both. */
struct queue {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	int length;
};

static struct queue queues[] = {
	{ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 },
	{ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 },
};

static void change_length(struct queue *queue, int change)
{
	pthread_mutex_lock(&queue->mutex);
	while (queue->length + change < 0 || queue->length + change > CAPACITY)
		pthread_cond_wait(&queue->changed, &queue->mutex);
	queue->length += change;
	pthread_mutex_unlock(&queue->mutex);
	pthread_cond_signal(&queue->changed);
}

static void pass_item(const struct worker *worker)
{
	unsigned int stage = worker->index;

	if (stage > 0)
		change_length(&queues[stage - 1], -1);
	work(stage == 1 ? worker->workload->first : worker->workload->second);
	if (stage < 2)
		change_length(&queues[stage], 1);
	else
		work_done();
}

void run_pipeline(const struct workload *workload)
{
	run_workers(workload, pass_item);
}
