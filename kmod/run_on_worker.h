/* SPDX-License-Identifier: GPL-2.0 */
/* Has a kernel worker do something, and waits: for what must not see the caller's fatal signal. */
#ifndef COZ_RUN_ON_WORKER_H
#define COZ_RUN_ON_WORKER_H

#include <linux/workqueue.h>

#include "compat.h"

struct coz_worker_call {
	struct work_struct work;
	int (*function)(void *argument);
	void *argument;
	int result;
};

static inline void coz_worker_call_run(struct work_struct *work)
{
	struct coz_worker_call *call = container_of(work, struct coz_worker_call, work);

	call->result = call->function(call->argument);
}

static inline int coz_run_on_worker(int (*function)(void *argument), void *argument)
{
	struct coz_worker_call call = { .function = function, .argument = argument };

	INIT_WORK_ONSTACK(&call.work, coz_worker_call_run);
	queue_work(system_dfl_wq, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
	return call.result;
}

#endif
