/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks that turn the scheduler's events into calls to the rules of clocks and paths. */
#ifndef COZ_SCHEDULE_H
#define COZ_SCHEDULE_H

#include "compat.h"

struct sk_buff;

void coz_on_switch(void *unused, bool preempted, struct task_struct *prev,
		   struct task_struct *next, unsigned int prev_state);
void coz_on_waking(void *unused, struct task_struct *task);
void coz_on_wakeup(void *unused, struct task_struct *task);
void coz_on_transmit(void *unused, struct sk_buff *packet);

#endif
