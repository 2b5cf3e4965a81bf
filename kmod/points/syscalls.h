/* SPDX-License-Identifier: GPL-2.0 */
/* System calls as progress points. Their hook slows the whole machine, so it is optional. */
#ifndef COZ_SYSCALLS_H
#define COZ_SYSCALLS_H

#include "points/numbered_probe.h"

struct coz_latencies;
struct coz_syscalls;

/* Under the session's lock. */
int coz_syscalls_add(struct coz_syscalls *syscalls, u64 number, struct coz_probe_action action);
void coz_syscalls_remove(struct coz_syscalls *syscalls, u32 points);
void coz_syscalls_suspend(struct coz_syscalls *syscalls, u32 points);

/* The suspended latencies that begin or end at a system call start afresh. */
int coz_syscalls_resume(struct coz_syscalls *syscalls, struct coz_latencies *latencies);

#endif
