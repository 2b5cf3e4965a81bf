// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sched/stat.h>

#include "compat.h"
#include "crowd.h"

/* Written under the lock of its CPU's run queue. */
struct crowd {
	/* A bit for each thread. One that migrates leaves its bit until the queue drains. */
	u64 waiters;
	bool has_sleeper;
};

static DEFINE_PER_CPU_ALIGNED(struct crowd, crowds);

static u64 bit_of(const struct task_struct *task)
{
	return BIT_ULL(hash_ptr(task, ilog2(BITS_PER_TYPE(u64))));
}

void coz_crowd_switch(struct task_struct *prev, struct task_struct *next, bool blocks)
{
	struct crowd *crowd = this_cpu_ptr(&crowds);
	u64 waiters = crowd->waiters & ~bit_of(next);
	bool has_sleeper = crowd->has_sleeper || coz_dequeue_is_delayed(prev);

	if (is_idle_task(next) || single_task_running()) {
		waiters = 0;
		has_sleeper = false;
	} else if (!blocks && !is_idle_task(prev)) {
		waiters |= bit_of(prev);
	}
	WRITE_ONCE(crowd->waiters, waiters);
	WRITE_ONCE(crowd->has_sleeper, has_sleeper);
}

void coz_on_enqueue(void *unused, struct task_struct *task)
{
	struct crowd *crowd = per_cpu_ptr(&crowds, task_cpu(task));

	/* One that is woken before it could sleep keeps its CPU, and the lock may not be held. */
	if (!coz_task_is_on_cpu(task))
		WRITE_ONCE(crowd->waiters, crowd->waiters | bit_of(task));
}

bool coz_cpu_is_crowded(void)
{
	const struct crowd *crowd = raw_cpu_ptr(&crowds);

	return !single_task_running() &&
	       (!READ_ONCE(crowd->has_sleeper) || READ_ONCE(crowd->waiters));
}
