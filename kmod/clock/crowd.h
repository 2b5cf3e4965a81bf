/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Is a thread waiting for this CPU?
 *
 * single_task_running() would tell, but from 6.12 a thread that sleeps may stay on the run queue
 * for a while ("delayed dequeue"). When one has, we go by the wakes and preemptions that we saw.
 */
#ifndef COZ_CROWD_H
#define COZ_CROWD_H

#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sched/stat.h>

#include "compat.h"

/* Written under the lock of its CPU's run queue. */
struct coz_crowd {
	/* A bit for each thread. One that migrates leaves its bit until the queue drains. */
	u64 waiters;
	bool has_sleeper;
};

DECLARE_PER_CPU_ALIGNED(struct coz_crowd, coz_crowds);

static inline u64 coz_crowd_bit(const struct task_struct *task)
{
	return BIT_ULL(hash_ptr(task, ilog2(BITS_PER_TYPE(u64))));
}

/* Of a run queue that holds more than one thread. */
static inline bool coz_crowd_has_waiters(const struct coz_crowd *crowd)
{
	return !READ_ONCE(crowd->has_sleeper) || READ_ONCE(crowd->waiters);
}

/* Before the switch: whether this CPU goes idle though threads seem to be queued for it. */
static inline bool coz_crowd_is_stranded(const struct task_struct *next)
{
	return is_idle_task(next) && __this_cpu_read(coz_crowds.waiters);
}

/* Under the run queue's lock. Returns whether the CPU is crowded. Inline: every switch pays for it. */
static inline bool coz_crowd_switch(struct task_struct *prev, struct task_struct *next, bool blocks)
{
	struct coz_crowd *crowd = this_cpu_ptr(&coz_crowds);
	u64 waiters;

	if (is_idle_task(next) || single_task_running()) {
		WRITE_ONCE(crowd->waiters, 0);
		WRITE_ONCE(crowd->has_sleeper, false);
		return false;
	}
	waiters = crowd->waiters & ~coz_crowd_bit(next);
	if (!blocks && !is_idle_task(prev))
		waiters |= coz_crowd_bit(prev);
	WRITE_ONCE(crowd->waiters, waiters);
	if (coz_dequeue_is_delayed(prev))
		WRITE_ONCE(crowd->has_sleeper, true);
	return coz_crowd_has_waiters(crowd);
}

/* Whether a session's members are among a CPU's waiters. */
struct coz_queued_members {
	u64 epoch;
	u64 seen;	/* the bits of those that have run here in it */
	bool any;	/* as the last of them left */
};

/* After coz_crowd_switch(). */
static inline void coz_crowd_note_member(struct coz_queued_members *queued, u64 epoch,
					 const struct task_struct *leaver)
{
	queued->seen = (queued->epoch == epoch ? queued->seen : 0) | coz_crowd_bit(leaver);
	queued->epoch = epoch;
	queued->any = __this_cpu_read(coz_crowds.waiters) & queued->seen;
}

/* @task has been put on its run queue. */
void coz_crowd_enqueue(struct task_struct *task);

bool coz_cpu_is_crowded(void);

#endif
