/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Processes and threads that run jobs on request, and sleep in between. They hold none of the
 * test's descriptors, and die with their parent.
 */
#ifndef SELFTESTS_WORKER_H
#define SELFTESTS_WORKER_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

/* In memory that the test and all its workers share. */
struct worker {
	pid_t pid;
	pid_t tid;
	atomic_long rounds;	/* of the endless jobs below */
	long (*job)(long argument);
	long argument;
	long result;
	sem_t requested;
	sem_t finished;
};

struct worker *worker_new(void);
struct worker *worker_new_child(struct worker *parent);
struct worker *worker_new_thread(struct worker *sibling);

void worker_start(struct worker *worker, long (*job)(long), long argument);
void worker_wait(struct worker *worker);
long worker_call(struct worker *worker, long (*job)(long), long argument);
void worker_pin(struct worker *worker, int cpu);
void pin_self(int cpu);
void worker_kill(struct worker *worker);

/* On a counted clock, both compare a spinning worker's speed with that of an unhindered one. */
bool worker_runs_free(struct worker *worker, struct worker *reference);
bool worker_is_held(struct worker *worker, struct worker *reference);

long job_burn_hot(long ns);
long job_nap(long ns);
long job_visit(long times);
long job_read_code(long offset);	/* a byte of progress(), where a probe shows */
long job_exit_thread(long unused);
long job_exec_busy_shell(long unused);

/* Rounds of 1 ms of CPU time, of which @hot_percent are in burn_hot(). */
long job_spin(long hot_percent);
/* The same, with a call of progress() after each. */
long job_spin_and_visit(long hot_percent);

#endif
