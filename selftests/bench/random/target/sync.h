/* SPDX-License-Identifier: GPL-2.0 */
/* Locks, queues and barriers of each kind. */
#ifndef BENCH_RANDOM_SYNC_H
#define BENCH_RANDOM_SYNC_H

#include "program.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

struct lock {
	enum lock_kind kind;
	pthread_mutex_t mutex;
	pthread_spinlock_t spinlock;
};

/* Items are all alike, so a queue keeps only their number. */
struct queue {
	enum queue_kind kind;
	unsigned int capacity;
	atomic_uint length;
	pthread_mutex_t mutex;
	pthread_cond_t not_empty, not_full;
	sem_t items, room;
};

struct barrier {
	enum barrier_kind kind;
	unsigned int threads;
	atomic_uint arrived, generation;
	pthread_barrier_t blocking;
};

void lock_init(struct lock *lock, enum lock_kind kind);
void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

void queue_init(struct queue *queue, enum queue_kind kind, unsigned int capacity,
		unsigned int length);
void queue_put(struct queue *queue);
void queue_take(struct queue *queue);

void barrier_init(struct barrier *barrier, enum barrier_kind kind, unsigned int threads);
void barrier_wait(struct barrier *barrier);

#endif
