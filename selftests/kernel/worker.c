// SPDX-License-Identifier: GPL-2.0
#include "worker.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "code.h"
#include "support.h"

#define MAX_WORKERS	32
#define START_ROUNDS	20
#define PACE_ROUNDS	200
#define FREE_PACE	90
#define HELD_PACE	10

struct pool {
	atomic_int used;
	struct worker workers[MAX_WORKERS];
};

static struct pool *pool;
static __thread struct worker *this_worker;

static struct worker *allocate(void)
{
	struct worker *worker;

	if (!pool)
		pool = mmap(NULL, sizeof(*pool), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	REQUIRE(pool != MAP_FAILED && pool->used < MAX_WORKERS);
	worker = &pool->workers[pool->used++];
	sem_init(&worker->requested, true, 0);
	sem_init(&worker->finished, true, 0);
	return worker;
}

static void *serve(void *worker)
{
	this_worker = worker;
	this_worker->pid = getpid();
	this_worker->tid = gettid();
	for (;;) {
		sem_post(&this_worker->finished);
		REQUIRE(sem_wait(&this_worker->requested) == 0);
		this_worker->result = this_worker->job(this_worker->argument);
	}
	return NULL;
}

void worker_wait(struct worker *worker)
{
	struct timespec give_up_at;

	clock_gettime(CLOCK_REALTIME, &give_up_at);
	give_up_at.tv_sec += 2 * PATIENCE / SECOND;
	REQUIRE(sem_timedwait(&worker->finished, &give_up_at) == 0);
}

struct worker *worker_new(void)
{
	struct worker *worker = allocate();
	pid_t pid = fork();

	REQUIRE(pid >= 0);
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		closefrom(STDERR_FILENO + 1);
		serve(worker);
	}
	worker_wait(worker);
	return worker;
}

static long job_new_child(long unused)
{
	(void)unused;
	return worker_new() - pool->workers;
}

static long job_new_thread(long unused)
{
	struct worker *worker = allocate();
	pthread_t thread;

	(void)unused;
	REQUIRE(pthread_create(&thread, NULL, serve, worker) == 0);
	worker_wait(worker);
	return worker - pool->workers;
}

struct worker *worker_new_child(struct worker *parent)
{
	return &pool->workers[worker_call(parent, job_new_child, 0)];
}

struct worker *worker_new_thread(struct worker *sibling)
{
	return &pool->workers[worker_call(sibling, job_new_thread, 0)];
}

void worker_start(struct worker *worker, long (*job)(long), long argument)
{
	worker->job = job;
	worker->argument = argument;
	sem_post(&worker->requested);
}

long worker_call(struct worker *worker, long (*job)(long), long argument)
{
	worker_start(worker, job, argument);
	worker_wait(worker);
	return worker->result;
}

static void pin(pid_t tid, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	REQUIRE(sched_setaffinity(tid, sizeof(cpus), &cpus) == 0);
}

void worker_pin(struct worker *worker, int cpu)
{
	pin(worker->tid, cpu);
}

void pin_self(int cpu)
{
	pin(0, cpu);
}

/* Kills the worker's whole process, and waits for that if it is the caller's child. */
void worker_kill(struct worker *worker)
{
	REQUIRE(kill(worker->pid, SIGKILL) == 0);
	waitpid(worker->pid, NULL, 0);
}

/* In percent of the reference's: a free worker is near 100, and one that is held back near 0. */
static long pace(struct worker *worker, struct worker *reference)
{
	long before = worker->rounds, reference_before = reference->rounds, percent;

	REQUIRE(clock_is_counted());
	REQUIRE(EVENTUALLY(reference->rounds - reference_before >= PACE_ROUNDS));
	percent = 100 * (worker->rounds - before) / (reference->rounds - reference_before);
	fprintf(stderr, "# the worker ran at %ld%% of its reference's speed\n", percent);
	return percent;
}

bool worker_runs_free(struct worker *worker, struct worker *reference)
{
	return pace(worker, reference) >= FREE_PACE;
}

bool worker_is_held(struct worker *worker, struct worker *reference)
{
	long before = reference->rounds;

	/* Nothing holds the worker while a new reference still waits for its CPU. */
	REQUIRE(EVENTUALLY(reference->rounds - before >= START_ROUNDS));
	return pace(worker, reference) <= HELD_PACE;
}

long job_burn_hot(long ns)
{
	burn_hot(ns);
	return 0;
}

long job_nap(long ns)
{
	nap(ns);
	return 0;
}

long job_visit(long times)
{
	while (times--)
		progress();
	return 0;
}

long job_exit_thread(long unused)
{
	(void)unused;
	pthread_exit(NULL);
}

long job_exec_busy_shell(long unused)
{
	(void)unused;
	return execl("/bin/sh", "sh", "-c", "while :; do :; done", NULL);
}

/* A round is as long as the sampler's period, so samples would stay in one part of a split one. */
static void spin_once(long hot_percent)
{
	if (this_worker->rounds * hot_percent % 100 < hot_percent)
		burn_hot(MS);
	else
		burn_cold(MS);
	this_worker->rounds++;
}

long job_spin(long hot_percent)
{
	for (;;)
		spin_once(hot_percent);
	return 0;
}

long job_spin_and_visit(long hot_percent)
{
	for (;;) {
		spin_once(hot_percent);
		progress();
	}
	return 0;
}

long job_read_code(long offset)
{
	return ((const unsigned char *)progress)[offset];
}
