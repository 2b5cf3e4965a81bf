/* SPDX-License-Identifier: GPL-2.0 */
/* Who or what is behind a wake, and so what the thread that it wakes was waiting for. */
#ifndef COZ_WAKER_H
#define COZ_WAKER_H

#include <linux/percpu.h>
#include <linux/preempt.h>

#include "clock/clock.h"
#include "compat.h"
#include "path/path.h"

struct sock;

/* Which side of a connection a socket is. */
enum coz_role { COZ_ROLE_UNKNOWN, COZ_ROLE_CLIENT, COZ_ROLE_SERVER };

/* In a softirq current is a bystander, unless the softirq delivers what it has just sent. */
struct coz_wake_cause {
	const struct task_struct *sender;	/* these two are only ever compared */
	const struct sock *socket;
	enum coz_role role;
	enum coz_waker waker;
	unsigned int vector;
};

DECLARE_PER_CPU(struct coz_wake_cause, coz_wake_causes);

/* Threaded NAPI does the work of NET_RX in kernel threads, which have no mark but their names. */
static inline bool coz_in_napi_thread(void)
{
	return in_task() && (current->flags & PF_KTHREAD) && softirq_count() &&
	       (str_has_prefix(current->comm, "napi/") ||
		str_has_prefix(current->comm, "backlog_napi/"));
}

/* COZ_WAKER_MEMBER here means the current thread, whoever that is. */
static __always_inline enum coz_waker coz_waker_of_this_context(void)
{
	if (in_task() && !(current->flags & PF_KTHREAD))
		return COZ_WAKER_MEMBER;
	if (in_task())
		return coz_in_napi_thread() ? COZ_WAKER_OUTSIDE : COZ_WAKER_DEVICE;
	if (in_hardirq() || in_nmi())
		return COZ_WAKER_DEVICE;
	return __this_cpu_read(coz_wake_causes.waker);
}

/* Whether a signal wakes @task from a call that waits for something else, and will go on to. */
static inline bool coz_wake_interrupts(struct task_struct *task, const struct coz_path *path)
{
	return unlikely(task_sigpending(task)) && READ_ONCE(task->__state) & TASK_INTERRUPTIBLE &&
	       COZ_WAITS_OF_CALLS & BIT(READ_ONCE(path->sites[READ_ONCE(path->site)].wait));
}

/*
 * Fills in the wake of @path, whose @task this context wakes at @now, and is no member.
 * @in_request: it has begun a latency point's request, and not ended it.
 */
void coz_wake_describe(struct task_struct *task, struct coz_path *path, enum coz_waker waker,
		       u64 now, bool in_request);

void coz_on_softirq(void *unused, unsigned int vector);
void coz_on_receive(void *unused, COZ_RECEIVE_ARGS);
void coz_on_socket_state(void *unused, const struct sock *socket, const int before, const int after);
void coz_on_data_ready(void *unused, const struct sock *socket);

/* Whether this interrupt stopped a softirq that is not the current thread's doing, and which. */
bool coz_in_foreign_softirq(u8 *vector);

#endif
