/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks that turn the scheduler's events into calls to the clock rules. */
#ifndef COZ_SCHEDULE_H
#define COZ_SCHEDULE_H

#include "compat.h"

struct sock;

void coz_on_switch(void *unused, bool preempted, struct task_struct *prev,
		   struct task_struct *next, unsigned int prev_state);
void coz_on_waking(void *unused, struct task_struct *task);
void coz_on_softirq(void *unused, unsigned int vector);
void coz_on_transmit(void *unused, struct sk_buff *packet);
void coz_on_receive(void *unused, COZ_RECEIVE_ARGS);

/* Whether this interrupt stopped a softirq that is not the current thread's doing, and which. */
bool coz_in_foreign_softirq(u16 *vector);

#endif
