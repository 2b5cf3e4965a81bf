// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>

#include "hooks.h"
#include "member.h"
#include "session.h"
#include "syscalls.h"

static void unhook_if_unused(struct coz_syscalls *syscalls)
{
	if (syscalls->hooked && !rcu_access_pointer(syscalls->taps)) {
		coz_hooks_put_syscalls();
		syscalls->hooked = false;
	}
}

int coz_syscalls_add(struct coz_syscalls *syscalls, u64 number, struct coz_role role)
{
	int err;

	if (number > COZ_MAX_SYSCALL)
		return -EINVAL;
	if (!syscalls->hooked) {
		err = coz_hooks_get_syscalls();
		if (err)
			return err;
		syscalls->hooked = true;
	}
	err = coz_taps_add(&syscalls->taps, number, role);
	unhook_if_unused(syscalls);
	return err;
}

void coz_syscalls_remove(struct coz_syscalls *syscalls, u32 points)
{
	coz_taps_remove(&syscalls->taps, points);
	unhook_if_unused(syscalls);
}

void coz_on_syscall(void *unused, struct pt_regs *regs, long number)
{
	const struct coz_taps *taps;
	struct coz_member *member;
	unsigned long flags;

	local_irq_save(flags);
	/* A 32-bit call has other numbers. */
	member = in_compat_syscall() ? NULL : coz_member_find(current);
	taps = member ? coz_taps_read(&member->session->syscalls.taps) : NULL;
	for (u32 i = 0; taps && i < taps->count; i++) {
		if (READ_ONCE(taps->taps[i].number) == number && number <= COZ_MAX_SYSCALL)
			coz_point_visit(member, taps->taps[i].role);
	}
	local_irq_restore(flags);
}
