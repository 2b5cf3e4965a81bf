// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mutex.h>
#include <linux/string.h>
#include <linux/tracepoint.h>
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif
#include <trace/events/irq.h>
#include <trace/events/net.h>
#include <trace/events/sched.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>
#include <trace/events/tcp.h>

#include "domain.h"
#include "hooks.h"
#include "lifecycle.h"
#include "schedule.h"
#include "syscalls.h"

struct hook {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/* The build fails if a tracepoint's arguments are no longer those of its hook. */
#define HOOK(event, hook) \
	{ #event, __builtin_choose_expr(sizeof(check_trace_callback_type_##event(hook), 1), hook, 0) }

static struct hook hooks[] = {
	HOOK(sched_process_free, coz_on_free),
	HOOK(sched_process_exit, coz_on_exit),
	HOOK(sched_process_exec, coz_on_exec),
	HOOK(task_newtask, coz_on_fork),
	HOOK(task_rename, coz_on_rename),
#ifdef CONFIG_CGROUPS
	HOOK(cgroup_attach_task, coz_on_move),
#endif
	HOOK(softirq_entry, coz_on_softirq),
	HOOK(net_dev_queue, coz_on_transmit),
	HOOK(tcp_probe, coz_on_receive),
	HOOK(sched_waking, coz_on_waking),
	HOOK(sched_switch, coz_on_switch),
};

static struct hook syscall_hook = HOOK(sys_enter, coz_on_syscall);
static DEFINE_MUTEX(syscall_hook_lock);
static unsigned int syscall_hook_holders;

/* Few tracepoints are exported, but all can be found by name. */
static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook = data;

	if (!strcmp(hook->name, tracepoint->name))
		hook->tracepoint = tracepoint;
}

static int register_hook(struct hook *hook)
{
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, hook);
	if (hook->tracepoint)
		return tracepoint_probe_register(hook->tracepoint, hook->function, NULL);
	pr_err("this kernel lacks the tracepoint %s\n", hook->name);
	return -EOPNOTSUPP;
}

static void unregister_hooks(const struct hook *first, size_t count)
{
	while (count--)
		tracepoint_probe_unregister(first[count].tracepoint, first[count].function, NULL);
	tracepoint_synchronize_unregister();
}

int coz_hooks_register(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		int err = register_hook(&hooks[i]);

		if (err) {
			unregister_hooks(hooks, i);
			return err;
		}
	}
	return 0;
}

void coz_hooks_unregister(void)
{
	unregister_hooks(hooks, ARRAY_SIZE(hooks));
}

bool coz_hooks_have_syscalls(void)
{
	struct hook hook = { .name = syscall_hook.name };

	for_each_kernel_tracepoint(match_tracepoint, &hook);
	return hook.tracepoint;
}

int coz_hooks_get_syscalls(void)
{
	int err;

	mutex_lock(&syscall_hook_lock);
	err = syscall_hook_holders ? 0 : register_hook(&syscall_hook);
	syscall_hook_holders += !err;
	mutex_unlock(&syscall_hook_lock);
	return err;
}

void coz_hooks_put_syscalls(void)
{
	mutex_lock(&syscall_hook_lock);
	if (!--syscall_hook_holders)
		unregister_hooks(&syscall_hook, 1);
	mutex_unlock(&syscall_hook_lock);
}
