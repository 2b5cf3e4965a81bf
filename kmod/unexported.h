/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel functions that we need, and that a kernel need not export. */
#ifndef COZ_UNEXPORTED_H
#define COZ_UNEXPORTED_H

#include <linux/sched.h>

int coz_unexported_init(void);

/* @work runs when @task next returns to user mode. Takes no lock. False if @task is exiting. */
bool coz_task_work_add(struct task_struct *task, struct callback_head *work);

/* True if @work was still queued. Takes @task's pi_lock, so never call it from a hook. */
bool coz_task_work_cancel(struct task_struct *task, struct callback_head *work);

#endif
