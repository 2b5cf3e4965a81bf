// SPDX-License-Identifier: GPL-2.0
#include "hooks.h"
#include "session.h"
#include "syscalls.h"

static int hook(struct coz_syscalls *syscalls)
{
	int err = syscalls->hooked ? 0 : coz_hooks_get(COZ_HOOKS_SYSCALLS);

	syscalls->hooked = !err;
	return err;
}

static bool needs_hook(const struct coz_syscalls *syscalls)
{
	const struct coz_taps *taps = rcu_dereference_protected(syscalls->taps, true);

	for (u32 i = 0; taps && i < taps->count; i++) {
		if (taps->taps[i].number != COZ_TAP_REMOVED &&
		    !(syscalls->suspended & BIT(taps->taps[i].role.point)))
			return true;
	}
	return false;
}

static void unhook_if_unused(struct coz_syscalls *syscalls)
{
	if (syscalls->hooked && !needs_hook(syscalls)) {
		coz_hooks_put(COZ_HOOKS_SYSCALLS);
		syscalls->hooked = false;
	}
}

int coz_syscalls_add(struct coz_syscalls *syscalls, u64 number, struct coz_role role)
{
	int err;

	if (number > COZ_MAX_SYSCALL)
		return -EINVAL;
	err = hook(syscalls);
	if (err)
		return err;
	err = coz_taps_add(&syscalls->taps, number, role);
	unhook_if_unused(syscalls);
	return err;
}

void coz_syscalls_remove(struct coz_syscalls *syscalls, u32 points)
{
	coz_taps_remove(&syscalls->taps, points);
	unhook_if_unused(syscalls);
}

void coz_syscalls_suspend(struct coz_syscalls *syscalls, u32 points)
{
	syscalls->suspended = points;
	unhook_if_unused(syscalls);
}

int coz_syscalls_resume(struct coz_syscalls *syscalls, struct coz_flights *flights)
{
	const struct coz_taps *taps = rcu_dereference_protected(syscalls->taps, true);
	int err = taps ? hook(syscalls) : 0;

	if (err)
		return err;
	for (u32 i = 0; taps && i < taps->count; i++) {
		const struct coz_tap *tap = &taps->taps[i];

		if (tap->number != COZ_TAP_REMOVED && (syscalls->suspended & BIT(tap->role.point)))
			coz_flights_reset(flights, tap->role.point);
	}
	syscalls->suspended = 0;
	return 0;
}
