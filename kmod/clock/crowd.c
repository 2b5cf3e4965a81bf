// SPDX-License-Identifier: GPL-2.0
#include "clock/crowd.h"

DEFINE_PER_CPU_ALIGNED(struct coz_crowd, coz_crowds);

void coz_crowd_enqueue(struct task_struct *task)
{
	struct coz_crowd *crowd = per_cpu_ptr(&coz_crowds, task_cpu(task));

	/* One that is woken before it could sleep keeps its CPU, and the lock may not be held. */
	if (!coz_task_is_on_cpu(task))
		WRITE_ONCE(crowd->waiters, crowd->waiters | coz_crowd_bit(task));
}

bool coz_cpu_is_crowded(void)
{
	return !single_task_running() && coz_crowd_has_waiters(raw_cpu_ptr(&coz_crowds));
}
