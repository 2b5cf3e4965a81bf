/* SPDX-License-Identifier: GPL-2.0 */
/* Has a kernel worker do something, and waits: for what must not see the caller's fatal signal. */
#ifndef COZ_ERRAND_H
#define COZ_ERRAND_H

#include <linux/workqueue.h>

#include "compat.h"

struct coz_errand {
	struct work_struct work;
	int (*function)(void *argument);
	void *argument;
	int result;
};

static inline void coz_errand_work(struct work_struct *work)
{
	struct coz_errand *errand = container_of(work, struct coz_errand, work);

	errand->result = errand->function(errand->argument);
}

static inline int coz_errand_run(int (*function)(void *argument), void *argument)
{
	struct coz_errand errand = { .function = function, .argument = argument };

	INIT_WORK_ONSTACK(&errand.work, coz_errand_work);
	queue_work(system_dfl_wq, &errand.work);
	flush_work(&errand.work);
	destroy_work_on_stack(&errand.work);
	return errand.result;
}

#endif
