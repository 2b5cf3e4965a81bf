/* SPDX-License-Identifier: GPL-2.0 */
/* What the scheduler's model and the hooks that it calls both know. */
#ifndef SIMULATION_STATE_H
#define SIMULATION_STATE_H

#include "../../kmod/clock/quota.h"
#include "../../kmod/path/path.h"
#include "simulation/alarms.h"
#include "simulation/machine.h"

struct cpu {
	struct thread *thread;
	uint64_t slice_began;
	uint64_t charged;	/* to the quota, up to then */
	uint32_t period_ns;
	uint64_t held_rest_ns;	/* 0 unless the sampler is held */
	struct alarm tick;
	struct coz_cpu_clock clock;
	struct coz_cpu_path path;
};

struct thread {
	const struct script *script;
	struct cgroup *cgroup;
	unsigned int step;
	uint64_t work_left;
	uint64_t work_began;
	bool working;
	bool pause_queued;
	struct cpu *cpu;	/* the last that it had */
	struct alarm alarm;
	bool was_hot;		/* as it left its CPU */
	struct coz_clock clock;
	struct coz_path path;
};

struct gate {
	unsigned int count;
	GQueue waiters;
};

struct cgroup {
	uint64_t quota_ns;
	int64_t runtime_ns;	/* that it has left */
	struct alarm refill;
	uint8_t number;		/* these two are the module's */
	struct coz_quota quota;
};

struct machine {
	const struct program *program;
	double hot_scale;
	GRand *random;
	GPtrArray *alarms;
	uint64_t now;
	uint64_t nr_alarms;
	struct cpu *cpus;
	struct thread *threads;
	struct gate *gates;
	GQueue runnable;
	struct cgroup cgroups[NR_CGROUPS];

	machine_watcher *watcher;
	void *watcher_data;
	struct coz_path_peers peers;
	uint64_t critical_quotas;
	bool selects_cpus;
	struct coz_epoch epoch;
	enum coz_window state;
	uint64_t next_edge;
	uint64_t length_ns;
	struct window window;
};

static inline bool is_throttled(const struct thread *thread)
{
	return thread->cgroup->quota_ns && thread->cgroup->runtime_ns <= 0;
}

/* The first thread in the run queue that may run, or NULL. */
static inline struct thread *next_in_line(const struct machine *machine)
{
	for (const GList *link = machine->runnable.head; link; link = link->next)
		if (!is_throttled(link->data))
			return link->data;
	return NULL;
}

#endif
