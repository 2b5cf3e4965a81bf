/* SPDX-License-Identifier: GPL-2.0 */
/* Programs whose hot line can really be sped up. To add one, add a row to table.c. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "work.h"

#include <pthread.h>
#include <stdbool.h>

/* Classes. The first two are rows of the accuracy table. */
#define COARSE		"coarse"	/* synchronises every 2 ms or slower */
#define FINE		"fine"		/* every 0.4 ms or faster */
#define MISLEADING	"misleading"	/* no gain is true, and a profiler should say why */

struct workload {
	const char *name;
	const char *class;
	const char *summary;
	void (*run)(const struct workload *workload);	/* its family; never returns */
	unsigned int threads;
	struct cost first;	/* per iteration; the family says who does which */
	struct cost second;
	bool scales;		/* @threads is for every two CPUs */
};

/* Ended by a row with no name. */
extern const struct workload workloads[];

extern char **command_line;

/* threads.c: thread 0 does @first and the others @second. */
void run_independent(const struct workload *workload);
void run_barrier(const struct workload *workload);
void run_short_lived(const struct workload *workload);

/* calls.c: one thread does @first, whose hot part is all in libc, or all in a system call. */
void run_libc(const struct workload *workload);
void run_syscall(const struct workload *workload);

/* Their hot lines, as FILE:LINE. */
extern const char libc_line[];
extern const char syscall_line[];

/* locks.c: every thread does @first while it holds the lock, and @second after. */
void run_mutex(const struct workload *workload);
void run_adaptive_mutex(const struct workload *workload);
void run_spinlock(const struct workload *workload);

/* openmp.c: one thread does @first, and then every thread does @second in a parallel loop. */
void run_openmp(const struct workload *workload);
void run_openmp_active(const struct workload *workload);
void run_openmp_passive(const struct workload *workload);

/* spinning.c: as run_barrier(); the same, and then thread 0 does @second alone. */
void run_spin_barrier(const struct workload *workload);
void run_spin_phases(const struct workload *workload);

/* spinning.c: a producer does @first, and a consumer @second. */
void run_ring(const struct workload *workload);

/* turns.c and messages.c: a client does @first, and waits for a server to do @second. */
void run_condvar(const struct workload *workload);
void run_semaphore(const struct workload *workload);
void run_semaphore_on_one_cpu(const struct workload *workload);
void run_futex(const struct workload *workload);
void run_polling(const struct workload *workload);
void run_spin_wait(const struct workload *workload);
void run_pipe(const struct workload *workload);
void run_socket(const struct workload *workload);
void run_epoll(const struct workload *workload);

/* The loop in which run_spin_wait() waits, as FILE:LINE. */
extern const char spin_line[];

/* pool.c: likewise, but any of the threads serves, and the client is another process. */
void run_pool_attached(const struct workload *workload);
void run_pool_outside(const struct workload *workload);
void run_pool_outside_beside_hot(const struct workload *workload);

/* pipeline.c: the middle stage does @first, and the outer two @second. */
void run_pipeline(const struct workload *workload);

/* timers.c: a thread does @first, and then sleeps for as long as @second would take. */
void run_sleeper(const struct workload *workload);
void run_beside_sleeper(const struct workload *workload);
void run_sleeper_beside_hot(const struct workload *workload);

/* timers.c: requests cost @first, and arrive on a timetable that keeps the server half busy. */
void run_rate_limited(const struct workload *workload);

struct worker {
	const struct workload *workload;
	unsigned int index;
	void (*iterate)(const struct worker *worker);
};

/* Calls @iterate for ever on each of the workload's threads, of which the caller is number 0. */
/* The caller, and the threads that it starts. */
void stay_on_this_cpu(void);
void run_workers(const struct workload *workload, void (*iterate)(const struct worker *worker));

/* Exits on failure. */
pthread_t start_thread(void *(*run)(void *data), const void *data);

/* Starts a thread that runs the hot line for ever, and that nothing waits for. */
void start_unrelated_hot_thread(void);

#endif
