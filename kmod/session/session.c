// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "session/session.h"

static void free_session(struct kref *refs)
{
	kfree(container_of(refs, struct coz_session, refs));
}

void coz_session_put(struct coz_session *session)
{
	kref_put(&session->refs, free_session);
}

bool coz_session_may_take(const struct coz_session *session, struct task_struct *task)
{
	return !(task->flags & PF_KTHREAD) && task_tgid(task) != session->owner;
}

void coz_session_tally(const struct coz_session *session, struct coz_tally *sum)
{
	u64 *sums = (u64 *)sum;
	int cpu;

	memset(sum, 0, sizeof(*sum));
	for_each_possible_cpu(cpu) {
		const u64 *counts = (const u64 *)&per_cpu_ptr(session->cpus, cpu)->tally;

		for (size_t i = 0; i < sizeof(*sum) / sizeof(u64); i++)
			sums[i] += READ_ONCE(counts[i]);
	}
}
