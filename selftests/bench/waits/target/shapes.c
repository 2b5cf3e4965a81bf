// SPDX-License-Identifier: GPL-2.0
/* How a row's threads depend on its operation. */
#include "operations.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define SLOTS 2

static const struct steps *steps;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t slots, jobs, answers;

static void finish_independent(void)
{
	static __thread unsigned int requests;

	work_done();
	if (!row->every || ++requests % row->every == 0)
		steps->operate();
}

static void finish_locked(void)
{
	pthread_mutex_lock(&mutex);
	steps->operate();
	work_cold(row->held_us);
	pthread_mutex_unlock(&mutex);
	work_done();
}

static void finish_pooled(void)
{
	sem_wait(&slots);
	steps->operate();
	work_cold(row->held_us);
	sem_post(&slots);
	work_done();
}

static void finish_together(void)
{
	if (pthread_barrier_wait(&barrier)) {
		steps->operate();
		work_done();
	}
	pthread_barrier_wait(&barrier);
}

/* True for the last to arrive. */
static bool meet_spinning(void)
{
	static atomic_uint arrivals, rounds;
	unsigned int round = rounds;

	if (++arrivals == row->threads) {
		arrivals = 0;
		rounds++;
		return true;
	}
	while (rounds == round)
		__builtin_ia32_pause();
	return false;
}

static void finish_spinning(void)
{
	if (meet_spinning()) {
		steps->operate();
		work_done();
	}
	meet_spinning();
}

static void finish_deferring(void)
{
	sem_post(&jobs);
	work_done();
}

static void finish_served(void)
{
	sem_post(&jobs);
	sem_wait(&answers);
	work_done();
}

/* The rest of a request, after its plain work. */
static void (*const finish[])(void) = {
	[SHAPE_INDEPENDENT] = finish_independent,
	[SHAPE_LOCK] = finish_locked,
	[SHAPE_POOL] = finish_pooled,
	[SHAPE_BARRIER] = finish_together,
	[SHAPE_SPINNING] = finish_spinning,
	[SHAPE_BACKGROUND] = work_done,
	[SHAPE_DEFERRED] = finish_deferring,
	[SHAPE_SERVED] = finish_served,
	[SHAPE_NEIGHBOUR] = finish_independent,
};

static bool has_helper(void)
{
	return row->shape == SHAPE_BACKGROUND || row->shape == SHAPE_DEFERRED ||
	       row->shape == SHAPE_SERVED;
}

static void *keep_busy(void *unused)
{
	pthread_setname_np(pthread_self(), HELPER_NAME);
	for (;;)
		work_cold(row->work_us);
	return unused;
}

static void *help(void *unused)
{
	pthread_setname_np(pthread_self(), HELPER_NAME);
	if (steps->set_up)
		steps->set_up();
	for (;;) {
		if (row->shape != SHAPE_BACKGROUND)
			sem_wait(&jobs);
		steps->operate();
		if (row->shape == SHAPE_SERVED)
			sem_post(&answers);
	}
	return unused;
}

/* The first visit tells the driver that set-up is over, so all threads start together. */
static void *make_requests(void *unused)
{
	if (steps->set_up && !has_helper())
		steps->set_up();
	pthread_barrier_wait(&barrier);
	for (;;) {
		work_cold(row->work_us);
		finish[row->shape]();
	}
	return unused;
}

void run_shape(const struct steps *chosen)
{
	steps = chosen;
	sem_init(&slots, 0, SLOTS);
	sem_init(&jobs, 0, 0);
	sem_init(&answers, 0, 0);
	pthread_barrier_init(&barrier, NULL, row->threads);
	if (has_helper())
		start_thread(help);
	if (row->shape == SHAPE_NEIGHBOUR)
		start_thread(keep_busy);
	for (unsigned int i = 1; i < row->threads; i++)
		start_thread(make_requests);
	make_requests(NULL);
}
