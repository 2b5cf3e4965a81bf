/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of the benchmark, which its driver and its program both read. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include <stdbool.h>

#define SLOW_DISK	"/run/slow-disk"
#define FAST_DISK	"/run/fast-disk"

enum group { GROUP_WAITS, GROUP_LENGTHS, GROUP_EDGES, GROUP_QUOTAS, GROUP_WHAT_IF, GROUPS };

/* What a request does besides its plain work. */
enum operation {
	OP_NONE,
	OP_COMPUTE,		/* no wait: CPU time on the hot line */
	OP_SLEEP,
	OP_TWO_SLEEPS,		/* so short that the call's CPU time must be halved too */
	OP_SLACK_SLEEP,		/* with the kernel's default timer slack; the others have none */
	OP_SIGNALLED_SLEEP,
	OP_ALARMED_SLEEP,
	OP_POLL,
	OP_CONDITION,
	OP_FSYNC,
	OP_READ,
	OP_FAULT,
	OP_REMOTE,
	OP_SERVE,
	OP_MIXED,		/* a read, a remote call and a sleep */
};

enum shape {
	SHAPE_INDEPENDENT,
	SHAPE_LOCK,		/* the operation is under a mutex */
	SHAPE_POOL,		/* it takes one of two slots */
	SHAPE_BARRIER,		/* one thread does it, once all have worked */
	SHAPE_SPINNING,		/* the same, at a barrier that spins */
	SHAPE_BACKGROUND,	/* another thread repeats it */
	SHAPE_DEFERRED,		/* another thread does it once a request, and none waits for that */
	SHAPE_SERVED,		/* the same, but the request waits */
	SHAPE_NEIGHBOUR,	/* requests do it, and another thread computes on its own */
};

/* What is really made faster, for the truth. */
enum change { CHANGE_LINE, CHANGE_DISK, CHANGE_NETWORK, CHANGE_TIMER, CHANGE_CPUS };

/* The cgroups that have a quota. With any of the last two, the other thread is in a sibling. */
enum quota {
	QUOTA_OWN = 1,
	QUOTA_PARENT = 2,
	QUOTA_SIBLING = 4,
	QUOTA_FREE_SIBLING = 8,
};

#define HELPER_NAME	"helper"
#define MAX_RIVALS	3

struct row {
	const char *name;
	const char *summary;
	enum group group;
	enum operation operation;
	enum shape shape;
	unsigned int threads;
	unsigned int work_us;		/* CPU time before the operation */
	unsigned int held_us;		/* and after it, in the lock or the slot */
	unsigned int operation_us;	/* unless a device decides it */
	unsigned int every;		/* requests to an operation, if more than one */
	enum change change;
	unsigned int rivals;		/* busy processes on its CPUs, which are not profiled */
	unsigned int quota;		/* of enum quota */
};

/* In the order of their groups, up to one with no name. */
extern const struct row rows[];

/* NULL if there is none. */
const struct row *row_find(const char *name);

bool row_uses_disk(const struct row *row);
bool row_uses_network(const struct row *row);

#endif
