/* SPDX-License-Identifier: GPL-2.0 */
/* A simulated program: threads that each repeat a short script. */
#ifndef SIMULATION_PROGRAM_H
#define SIMULATION_PROGRAM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_STEPS	16
#define NR_CGROUPS	2
#define US		1000ULL
#define MS		1000000ULL
#define QUOTA_PERIOD_NS	(100 * MS)

enum action {
	WORK,		/* for @value ns, give or take the program's jitter */
	HOT_WORK,	/* the same, in the selected line */
	SLEEP,
	HOT_SLEEP,
	TAKE,		/* semaphore number @value; locks and queues are made of these */
	GIVE,
	MEET,		/* at gate number @value, which is then a barrier */
	VISIT,
};

struct step {
	enum action action;
	uint64_t value;
};

struct script {
	struct step steps[MAX_STEPS];
	unsigned int nr_steps;
	unsigned int cgroup;
	bool outsider;	/* not attached, and on a machine of its own */
};

struct program {
	unsigned int nr_cpus;
	double jitter;
	uint64_t quota_ns[NR_CGROUPS];	/* of CPU time in each QUOTA_PERIOD_NS; 0 for no limit */
	GArray *scripts;	/* struct script */
	GArray *gates;		/* unsigned int: a semaphore's first count, a barrier's parties */
};

struct family {
	const char *name;
	/* Adds threads that synchronise about every @grain_ns, to a program that has its CPUs. */
	void (*write)(struct program *program, GRand *random, uint64_t grain_ns);
};

extern const struct family families[];
extern const size_t nr_families;

/* Those whose selected line sleeps, and those under a quota. */
extern const struct family waiting_families[];
extern const size_t nr_waiting_families;

struct program *program_draw(const struct family *family, uint32_t seed, unsigned int nr_cpus,
			     uint64_t grain_ns);
void program_free(struct program *program);

#endif
