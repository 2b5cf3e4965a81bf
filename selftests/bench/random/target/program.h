/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A random program: a ring of stages, round which a fixed number of items go. A stage is a pool,
 * whose threads each take an item, or a team, whose threads share one and meet at barriers.
 *
 * It can't deadlock: a thread never waits while it holds a lock, and the first stage's queue has
 * room for all the items.
 */
#ifndef BENCH_RANDOM_PROGRAM_H
#define BENCH_RANDOM_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_STAGES	3
#define MAX_PHASES	3
#define MAX_STEPS	3
#define MAX_DEPTH	3
#define LOCKS		2
#define COLD_LINES	4
#define EVERY_THREAD	(-1)

/* In each, the last kind never sleeps. */
enum lock_kind { MUTEX, ADAPTIVE_MUTEX, SPINLOCK };
enum queue_kind { CONDVAR_QUEUE, SEMAPHORE_QUEUE, LOCK_FREE_QUEUE };
enum barrier_kind { BLOCKING_BARRIER, SPINNING_BARRIER };

enum step_kind { WORK, LOCKED_WORK, SLEEP };

struct step {
	enum step_kind kind;
	unsigned int us;
	unsigned int lock;
	unsigned int depth;	/* of the calls above the work */
	unsigned int cold_line;
	bool hot;
};

struct phase {
	unsigned int steps;
	struct step step[MAX_STEPS];
	bool serial;		/* only a team's first thread runs it */
	double skew;		/* the last thread works this much less than the first */
};

struct stage {
	unsigned int threads;
	bool team;
	enum barrier_kind barrier;
	enum queue_kind queue;	/* the one that it takes from, unless it is the only stage */
	unsigned int capacity;
	unsigned int phases;	/* a pool has one */
	struct phase phase[MAX_PHASES];
	int hot_thread;		/* the others do a hot step on its cold line */
};

struct program {
	uint64_t seed;
	unsigned int cpus, threads, items;
	double jitter;		/* each step is longer or shorter by up to this share */
	enum lock_kind lock[LOCKS];
	unsigned int stages;
	struct stage stage[MAX_STAGES];
	struct stage background;	/* a pool of one thread or none, which handles no item */
};

/* The same @seed and @cpus always give the same program. */
void program_generate(struct program *program, uint64_t seed, unsigned int cpus);

/* Prints one line. */
void program_describe(const struct program *program);

/* Never returns. */
void program_run(const struct program *program);

/* The share of @phase's work that is done by @thread of @stage. */
static inline double phase_weight(const struct stage *stage, const struct phase *phase,
				  unsigned int thread)
{
	if (!thread)
		return 1;
	return phase->serial ? 0 : 1 - phase->skew * thread / (stage->threads - 1);
}

static inline bool step_is_hot(const struct stage *stage, const struct step *step, int thread)
{
	return step->hot && (stage->hot_thread == EVERY_THREAD || stage->hot_thread == thread);
}

#endif
