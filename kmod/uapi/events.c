// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/kfifo.h>
#include <linux/workqueue.h>
#include <net/genetlink.h>

#include "compat.h"
#include "session/session.h"
#include "uapi/events.h"

#define QUEUED_EVENTS	4096
#define EVENT_SIZE	(4 * nla_total_size(sizeof(u32)))

struct event {
	enum coz_command command;
	u32 session;
	u32 pid;
	u32 tid;
	u32 parent_pid;
	enum coz_state state;
	u32 port;		/* a session's listener, or 0 for a group */
	struct net *net;	/* the listener's; referenced */
};

/* Hooks only queue events, so that a member's fork doesn't pay for every listener. */
static DECLARE_KFIFO(events, struct event, QUEUED_EVENTS);
static DEFINE_RAW_SPINLOCK(events_lock);	/* for writers; the one reader is the work */

static const struct genl_family *family;

static bool put_details(struct sk_buff *message, const struct event *event)
{
	if (event->command == COZ_CMD_STATE)
		return !nla_put_u32(message, COZ_ATTR_STATE, event->state);
	return !nla_put_u32(message, COZ_ATTR_PID, event->pid) &&
	       !nla_put_u32(message, COZ_ATTR_TID, event->tid) &&
	       (event->command != COZ_CMD_FORK ||
		!nla_put_u32(message, COZ_ATTR_PARENT_PID, event->parent_pid));
}

static void send_event(enum coz_group group, const struct event *event)
{
	struct sk_buff *message = genlmsg_new(EVENT_SIZE, GFP_KERNEL);
	void *header = message ? genlmsg_put(message, 0, 0, family, 0, event->command) : NULL;

	if (header && !nla_put_u32(message, COZ_ATTR_SESSION, event->session) &&
	    put_details(message, event)) {
		genlmsg_end(message, header);
		if (event->port)
			genlmsg_unicast(event->net, message, event->port);
		else
			genlmsg_multicast(family, message, 0, group, GFP_KERNEL);
	} else {
		nlmsg_free(message);
		if (!event->port)
			genl_set_err(family, &init_net, 0, group, -ENOBUFS);
	}
}

static void send_events(struct work_struct *work)
{
	struct event event;

	while (kfifo_get(&events, &event)) {
		send_event(COZ_GROUP_EVENTS, &event);
		if (event.port)
			put_net(event.net);
		cond_resched();
	}
}

static DECLARE_WORK(events_work, send_events);

static void wake_sender(struct irq_work *work)
{
	queue_work(system_dfl_wq, &events_work);
}

/* A hook may hold a run queue's lock, under which no worker can be woken. */
static DEFINE_IRQ_WORK(events_irq_work, wake_sender);

static void queue_event(struct coz_session *session, const struct event *event)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&events_lock, flags);
	if (kfifo_is_full(&events)) {
		atomic64_inc(&session->lost_events);
	} else {
		if (event->port)
			get_net(event->net);
		kfifo_put(&events, *event);
	}
	raw_spin_unlock_irqrestore(&events_lock, flags);
	irq_work_queue(&events_irq_work);
}

static bool concerns_process(enum coz_command command, struct task_struct *task)
{
	if (command == COZ_CMD_EXIT)
		return !atomic_read(&task->signal->live);
	return command != COZ_CMD_FORK || thread_group_leader(task);
}

static void tell_listener(struct coz_session *session, enum coz_command command,
			  struct task_struct *task)
{
	/* Pairs with the release in coz_events_listen(). */
	struct event event = { .port = smp_load_acquire(&session->listener_port) };

	if (!event.port || !concerns_process(command, task))
		return;
	event.net = session->listener_net;
	event.command = command;
	event.session = session->id;
	event.pid = task_tgid_nr_ns(task, session->pid_ns);
	event.tid = task_pid_nr_ns(task, session->pid_ns);
	event.parent_pid = task_tgid_nr_ns(current, session->pid_ns);
	queue_event(session, &event);
}

void coz_events_announce(struct coz_session *session, enum coz_command command,
			 struct task_struct *task)
{
	struct event event = {
		.command = command,
		.session = session->id,
		.pid = task->tgid,
		.tid = task->pid,
		.parent_pid = current->tgid,
	};

	tell_listener(session, command, task);
	if (command != COZ_CMD_MAP && genl_has_listeners(family, &init_net, COZ_GROUP_EVENTS))
		queue_event(session, &event);
}

int coz_events_listen(struct coz_session *session, u32 port)
{
	lockdep_assert_held(&session->lock);
	if (!port)
		return -EINVAL;
	if (session->listener_port)
		return -EEXIST;
	session->listener_net = get_net(current->nsproxy->net_ns);
	/* Pairs with the acquire in tell_listener(). */
	smp_store_release(&session->listener_port, port);
	return 0;
}

void coz_events_announce_state(u32 session, enum coz_state state)
{
	send_event(COZ_GROUP_STATES,
		   &(struct event){ .command = COZ_CMD_STATE, .session = session, .state = state });
}

void coz_events_init(const struct genl_family *of_family)
{
	family = of_family;
	INIT_KFIFO(events);
}

void coz_events_exit(void)
{
	/* The hooks went with the last session, so nothing can queue these again. */
	irq_work_sync(&events_irq_work);
	flush_work(&events_work);
}
