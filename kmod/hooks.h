/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints that we listen to while any session is open. */
#ifndef COZ_HOOKS_H
#define COZ_HOOKS_H

#include <linux/types.h>

int coz_hooks_register(void);
void coz_hooks_unregister(void);

/* The hook on system calls is there only while someone holds it. */
int coz_hooks_get_syscalls(void);
void coz_hooks_put_syscalls(void);

bool coz_hooks_have_syscalls(void);

#endif
