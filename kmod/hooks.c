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
#include <trace/events/signal.h>
#include <trace/events/sock.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>
#include <trace/events/tcp.h>

#include "clock/schedule.h"
#include "clock/waker.h"
#include "hooks.h"
#include "members/domain.h"
#include "members/lifecycle.h"
#include "points/copies.h"
#include "points/visit.h"
#include "session/cost.h"

struct hook {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/* The build fails if a tracepoint's arguments are no longer those of its hook. */
#define HOOK(event, hook) \
	{ #event, __builtin_choose_expr(sizeof(check_trace_callback_type_##event(hook), 1), hook, 0) }

struct hook_set {
	struct hook *hooks;
	size_t count;
	unsigned int holders;
};

static void timed_softirq(void *data, unsigned int vector)
{
	COZ_COST_OF(coz_on_softirq(data, vector), current);
}

static void timed_transmit(void *data, struct sk_buff *packet)
{
	COZ_COST_OF(coz_on_transmit(data, packet), current);
}

static void timed_receive(void *data, COZ_RECEIVE_ARGS)
{
	COZ_COST_OF(coz_on_receive(data, socket, packet), current);
}

static void timed_waking(void *data, struct task_struct *task)
{
	COZ_COST_OF(coz_on_waking(data, task), task);
}

static void timed_wakeup(void *data, struct task_struct *task)
{
	COZ_COST_OF(coz_on_wakeup(data, task), task);
}

static void __maybe_unused timed_data_ready(void *data, const struct sock *socket)
{
	COZ_COST_OF(coz_on_data_ready(data, socket), current);
}

static void timed_switch(void *data, bool preempted, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	COZ_COST_OF(coz_on_switch(data, preempted, prev, next, prev_state), next);
}

static void timed_syscall(void *data, struct pt_regs *regs, long number)
{
	COZ_COST_OF(coz_on_syscall(data, regs, number), current);
}

static void timed_fork(void *data, COZ_FORK_ARGS)
{
	COZ_COST_OF(coz_on_fork(data, child, clone_flags), child);
}

static struct hook lifecycle_hooks[] = {
	HOOK(sched_process_free, coz_on_free),
	HOOK(sched_process_exit, coz_on_exit),
	HOOK(sched_process_exec, coz_on_exec),
	HOOK(task_newtask, timed_fork),
	HOOK(task_rename, coz_on_rename),
	HOOK(signal_generate, coz_on_signal),
#ifdef CONFIG_CGROUPS
	HOOK(cgroup_attach_task, coz_on_move),
#endif
};

static struct hook scheduler_hooks[] = {
	HOOK(softirq_entry, timed_softirq),
	HOOK(net_dev_queue, timed_transmit),
	HOOK(tcp_probe, timed_receive),
	HOOK(inet_sock_set_state, coz_on_socket_state),
#ifdef COZ_HAS_SK_DATA_READY
	HOOK(sk_data_ready, timed_data_ready),
#endif
	HOOK(sched_waking, timed_waking),
	HOOK(sched_wakeup, timed_wakeup),
	HOOK(sched_wakeup_new, timed_wakeup),
	HOOK(sched_switch, timed_switch),
};

static struct hook syscall_hook = HOOK(sys_enter, timed_syscall);

static DEFINE_MUTEX(sets_lock);
static struct hook_set sets[] = {
	[COZ_HOOKS_LIFECYCLE] = { lifecycle_hooks, ARRAY_SIZE(lifecycle_hooks) },
	[COZ_HOOKS_SCHEDULER] = { scheduler_hooks, ARRAY_SIZE(scheduler_hooks) },
	[COZ_HOOKS_SYSCALLS] = { &syscall_hook, 1 },
};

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
}

static int register_hooks(struct hook *first, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		int err = register_hook(&first[i]);

		if (err) {
			unregister_hooks(first, i);
			tracepoint_synchronize_unregister();
			return err;
		}
	}
	return 0;
}

int coz_hooks_get(enum coz_hooks which)
{
	struct hook_set *set = &sets[which];
	int err;

	mutex_lock(&sets_lock);
	err = set->holders ? 0 : register_hooks(set->hooks, set->count);
	set->holders += !err;
	mutex_unlock(&sets_lock);
	return err;
}

void coz_hooks_put(enum coz_hooks which)
{
	struct hook_set *set = &sets[which];
	bool last;

	mutex_lock(&sets_lock);
	last = !--set->holders;
	if (last)
		unregister_hooks(set->hooks, set->count);
	mutex_unlock(&sets_lock);
	if (last && which == COZ_HOOKS_LIFECYCLE)
		tracepoint_synchronize_unregister();
}

bool coz_hooks_have_syscalls(void)
{
	struct hook hook = { .name = syscall_hook.name };

	for_each_kernel_tracepoint(match_tracepoint, &hook);
	return hook.tracepoint;
}
