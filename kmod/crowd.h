/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Is a thread waiting for this CPU?
 *
 * single_task_running() would tell, but from 6.12 a thread that sleeps may stay on the run queue
 * for a while ("delayed dequeue"). When one has, we go by the wakes and preemptions that we saw.
 */
#ifndef COZ_CROWD_H
#define COZ_CROWD_H

#include <linux/types.h>

struct task_struct;

/* These two are hooks, under the run queue's lock. */
void coz_crowd_switch(struct task_struct *prev, struct task_struct *next, bool blocks);
void coz_on_enqueue(void *unused, struct task_struct *task);

bool coz_cpu_is_crowded(void);

#endif
