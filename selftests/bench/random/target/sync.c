// SPDX-License-Identifier: GPL-2.0
#include "sync.h"

#include <immintrin.h>

void lock_init(struct lock *lock, enum lock_kind kind)
{
	pthread_mutexattr_t attributes;

	lock->kind = kind;
	pthread_mutexattr_init(&attributes);
	if (kind == ADAPTIVE_MUTEX)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
	pthread_mutex_init(&lock->mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
	pthread_spin_init(&lock->spinlock, PTHREAD_PROCESS_PRIVATE);
}

void lock_acquire(struct lock *lock)
{
	if (lock->kind == SPINLOCK)
		pthread_spin_lock(&lock->spinlock);
	else
		pthread_mutex_lock(&lock->mutex);
}

void lock_release(struct lock *lock)
{
	if (lock->kind == SPINLOCK)
		pthread_spin_unlock(&lock->spinlock);
	else
		pthread_mutex_unlock(&lock->mutex);
}

void queue_init(struct queue *queue, enum queue_kind kind, unsigned int capacity,
		unsigned int length)
{
	*queue = (struct queue){ .kind = kind, .capacity = capacity, .length = length };
	pthread_mutex_init(&queue->mutex, NULL);
	pthread_cond_init(&queue->not_empty, NULL);
	pthread_cond_init(&queue->not_full, NULL);
	sem_init(&queue->items, 0, length);
	sem_init(&queue->room, 0, capacity - length);
}

/* Waits until the length is not @limit, and then adds @change to it. */
static void change_lock_free(struct queue *queue, unsigned int limit, int change)
{
	unsigned int length;

	do {
		while ((length = queue->length) == limit)
			_mm_pause();
	} while (!atomic_compare_exchange_weak(&queue->length, &length, length + change));
}

static void change_with_condvars(struct queue *queue, unsigned int limit, int change)
{
	pthread_mutex_lock(&queue->mutex);
	while (queue->length == limit)
		pthread_cond_wait(limit ? &queue->not_full : &queue->not_empty, &queue->mutex);
	queue->length += change;
	pthread_mutex_unlock(&queue->mutex);
	pthread_cond_signal(limit ? &queue->not_empty : &queue->not_full);
}

static void change_with_semaphores(struct queue *queue, int change)
{
	while (sem_wait(change > 0 ? &queue->room : &queue->items))
		;
	sem_post(change > 0 ? &queue->items : &queue->room);
}

static void change_length(struct queue *queue, unsigned int limit, int change)
{
	if (queue->kind == LOCK_FREE_QUEUE)
		change_lock_free(queue, limit, change);
	else if (queue->kind == CONDVAR_QUEUE)
		change_with_condvars(queue, limit, change);
	else
		change_with_semaphores(queue, change);
}

void queue_put(struct queue *queue)
{
	change_length(queue, queue->capacity, 1);
}

void queue_take(struct queue *queue)
{
	change_length(queue, 0, -1);
}

void barrier_init(struct barrier *barrier, enum barrier_kind kind, unsigned int threads)
{
	*barrier = (struct barrier){ .kind = kind, .threads = threads };
	pthread_barrier_init(&barrier->blocking, NULL, threads);
}

void barrier_wait(struct barrier *barrier)
{
	unsigned int generation = barrier->generation;

	if (barrier->kind == BLOCKING_BARRIER) {
		pthread_barrier_wait(&barrier->blocking);
	} else if (++barrier->arrived == barrier->threads) {
		barrier->arrived = 0;
		barrier->generation++;
	} else {
		while (barrier->generation == generation)
			_mm_pause();
	}
}
