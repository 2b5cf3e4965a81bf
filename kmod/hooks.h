/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints that we listen to while any session is open. */
#ifndef COZ_HOOKS_H
#define COZ_HOOKS_H

#include <linux/types.h>

enum coz_hooks {
	COZ_HOOKS_LIFECYCLE,
	COZ_HOOKS_SCHEDULER,	/* with the network's, which name the cause of a wake */
	COZ_HOOKS_SYSCALLS,
};

/*
 * A set is there only while someone holds it. Hold the lifecycle's for as long as any other: its
 * last put waits until no hook of any set is running.
 */
int coz_hooks_get(enum coz_hooks which);
void coz_hooks_put(enum coz_hooks which);

bool coz_hooks_have_syscalls(void);

#endif
