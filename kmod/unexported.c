// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kprobes.h>
#include <linux/static_call.h>

#include "compat.h"
#include "unexported.h"

/* Static calls, since a call through a pointer to a sealed function traps on a CPU with IBT. */
DEFINE_STATIC_CALL_RET0(coz_work_add, task_work_add);
DEFINE_STATIC_CALL_RET0(coz_work_cancel_match, task_work_cancel_match);

static void *find_function(const char *name)
{
	struct kprobe probe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };
	int err = register_kprobe(&probe);

	if (err) {
		pr_err("can't find %s with a kprobe (error %d). Use a kernel with CONFIG_KALLSYMS that has that function\n",
		       name, err);
		return NULL;
	}
	unregister_kprobe(&probe);
	return probe.addr;
}

int coz_unexported_init(void)
{
	typeof(task_work_cancel_match) *cancel_match = find_function("task_work_cancel_match");
	typeof(task_work_add) *add = find_function("task_work_add");

	if (!add || !cancel_match)
		return -ENOENT;
	static_call_update(coz_work_add, add);
	static_call_update(coz_work_cancel_match, cancel_match);
	return 0;
}

bool coz_task_work_add(struct task_struct *task, struct callback_head *work)
{
	return !static_call(coz_work_add)(task, work, COZ_TWA_RESUME);
}

static bool is_work(struct callback_head *queued, void *work)
{
	return queued == work;
}

bool coz_task_work_cancel(struct task_struct *task, struct callback_head *work)
{
	return static_call(coz_work_cancel_match)(task, is_work, work);
}
