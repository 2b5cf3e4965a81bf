// SPDX-License-Identifier: GPL-2.0
/* Two threads of which one works at a time, and the ways of passing the turn. */
#include "workload.h"

#include <linux/futex.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

enum side { CLIENT, SERVER };

struct handover {
	void (*give)(enum side to);
	void (*await)(enum side self);
};

static const struct handover *handover;
static atomic_uint turn = CLIENT;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t semaphores[2];

static void take_turn(const struct worker *worker)
{
	if (worker->index == CLIENT) {
		work(worker->workload->first);
		handover->give(SERVER);
		handover->await(CLIENT);
		work_done();
	} else {
		handover->await(SERVER);
		work(worker->workload->second);
		handover->give(CLIENT);
	}
}

static void give_by_condvar(enum side to)
{
	pthread_mutex_lock(&mutex);
	turn = to;
	pthread_mutex_unlock(&mutex);
	pthread_cond_signal(&changed);
}

static void await_condvar(enum side self)
{
	pthread_mutex_lock(&mutex);
	while (turn != self)
		pthread_cond_wait(&changed, &mutex);
	pthread_mutex_unlock(&mutex);
}

void run_condvar(const struct workload *workload)
{
	handover = &(struct handover){ give_by_condvar, await_condvar };
	run_workers(workload, take_turn);
}

static void give_by_semaphore(enum side to)
{
	sem_post(&semaphores[to]);
}

static void await_semaphore(enum side self)
{
	while (sem_wait(&semaphores[self]))
		;
}

void run_semaphore(const struct workload *workload)
{
	sem_init(&semaphores[CLIENT], 0, 0);
	sem_init(&semaphores[SERVER], 0, 0);
	handover = &(struct handover){ give_by_semaphore, await_semaphore };
	run_workers(workload, take_turn);
}

void run_semaphore_on_one_cpu(const struct workload *workload)
{
	stay_on_this_cpu();
	run_semaphore(workload);
}

static void give_by_futex(enum side to)
{
	turn = to;
	syscall(SYS_futex, &turn, FUTEX_WAKE_PRIVATE, 1);
}

static void await_futex(enum side self)
{
	while (turn != self)
		syscall(SYS_futex, &turn, FUTEX_WAIT_PRIVATE, !self, NULL);
}

void run_futex(const struct workload *workload)
{
	handover = &(struct handover){ give_by_futex, await_futex };
	run_workers(workload, take_turn);
}

static void give_by_store(enum side to)
{
	turn = to;
}

static void await_by_yielding(enum side self)
{
	while (turn != self)
		sched_yield();
}

void run_polling(const struct workload *workload)
{
	handover = &(struct handover){ give_by_store, await_by_yielding };
	run_workers(workload, take_turn);
}

/* A macro, so that all of the loop belongs to the line that defines it. */
#define DEFINE_SPINNER(name)					\
const char name##_line[] = THIS_LINE;				\
static __attribute__((noipa)) void name(enum side self)		\
{								\
	while (turn != self)					\
		__builtin_ia32_pause();				\
}

DEFINE_SPINNER(spin)

static void await_impatiently(enum side self)
{
	if (self == CLIENT)
		spin(self);
	else
		await_futex(self);
}

void run_spin_wait(const struct workload *workload)
{
	handover = &(struct handover){ give_by_futex, await_impatiently };
	run_workers(workload, take_turn);
}
