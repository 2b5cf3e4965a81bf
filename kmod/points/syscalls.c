// SPDX-License-Identifier: GPL-2.0
#include "hooks.h"
#include "points/syscalls.h"
#include "session/session.h"

static int hook(struct coz_syscalls *syscalls)
{
	int err = syscalls->hooked ? 0 : coz_hooks_get(COZ_HOOKS_SYSCALLS);

	syscalls->hooked = !err;
	return err;
}

static bool needs_hook(const struct coz_syscalls *syscalls)
{
	const struct coz_numbered_probes *probes =
		rcu_dereference_protected(syscalls->probes, true);

	for (u32 i = 0; probes && i < probes->count; i++) {
		if (probes->list[i].number != COZ_PROBE_REMOVED &&
		    !(syscalls->suspended & BIT(probes->list[i].action.point)))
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

int coz_syscalls_add(struct coz_syscalls *syscalls, u64 number, struct coz_probe_action action)
{
	int err;

	if (number > COZ_MAX_SYSCALL)
		return -EINVAL;
	err = hook(syscalls);
	if (err)
		return err;
	err = coz_numbered_probes_add(&syscalls->probes, number, action);
	unhook_if_unused(syscalls);
	return err;
}

void coz_syscalls_remove(struct coz_syscalls *syscalls, u32 points)
{
	coz_numbered_probes_remove(&syscalls->probes, points);
	unhook_if_unused(syscalls);
}

void coz_syscalls_suspend(struct coz_syscalls *syscalls, u32 points)
{
	syscalls->suspended = points;
	unhook_if_unused(syscalls);
}

int coz_syscalls_resume(struct coz_syscalls *syscalls, struct coz_latencies *latencies)
{
	const struct coz_numbered_probes *probes =
		rcu_dereference_protected(syscalls->probes, true);
	int err = probes ? hook(syscalls) : 0;

	if (err)
		return err;
	for (u32 i = 0; probes && i < probes->count; i++) {
		const struct coz_numbered_probe *probe = &probes->list[i];

		if (probe->number != COZ_PROBE_REMOVED &&
		    (syscalls->suspended & BIT(probe->action.point)))
			coz_latencies_reset(latencies, probe->action.point);
	}
	syscalls->suspended = 0;
	return 0;
}
