/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks that follow threads from fork to release. */
#ifndef COZ_LIFECYCLE_H
#define COZ_LIFECYCLE_H

#include "compat.h"

struct linux_binprm;

void coz_on_fork(void *unused, COZ_FORK_ARGS);
void coz_on_exec(void *unused, struct task_struct *task, pid_t old_tid,
		 struct linux_binprm *program);
void coz_on_exit(void *unused, COZ_EXIT_ARGS);
void coz_on_free(void *unused, struct task_struct *task);

#endif
