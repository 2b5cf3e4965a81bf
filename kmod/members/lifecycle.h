/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks that follow threads from fork to release. */
#ifndef COZ_LIFECYCLE_H
#define COZ_LIFECYCLE_H

#include "compat.h"
#include "members/member.h"

struct linux_binprm;

void coz_on_fork(void *unused, COZ_FORK_ARGS);
void coz_on_exec(void *unused, struct task_struct *task, pid_t old_tid,
		 struct linux_binprm *program);
void coz_on_exit(void *unused, COZ_EXIT_ARGS);
void coz_on_free(void *unused, struct task_struct *task);

void coz_lifecycle_announce_code(struct coz_member *member, unsigned long pages);

/* No tracepoint tells of a new mapping, so this looks when the current thread stops or is sampled. */
static inline void coz_lifecycle_watch_code(struct coz_member *member)
{
	struct mm_struct *mm = current->mm;

	if (mm && unlikely(READ_ONCE(mm->exec_vm) != READ_ONCE(member->code_pages)))
		coz_lifecycle_announce_code(member, READ_ONCE(mm->exec_vm));
}

#endif
