/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that sessions follow. A thread is in one session at most. */
#ifndef COZ_MEMBER_H
#define COZ_MEMBER_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/refcount.h>
#include <linux/sched.h>

#include "clock/clock.h"
#include "members/quota_table.h"
#include "path/path.h"
#include "points/latency.h"
#include "sample/place.h"

#define COZ_MEMBER_HASH_BITS 16

struct coz_session;
struct coz_watch;

/* Whether the wait that a thread has begun is selected; its site has the answer. */
struct coz_wait_verdict {
	u64 epoch;
	u64 blocked_at;
	bool is_sure;
};

/* Waits that were credited by a guess, until their stack can be walked. */
struct coz_wait_guess {
	u64 epoch;
	u64 waited_ns;
	u64 selected_ns;
};

struct coz_member {
	struct hlist_node hash_link;
	struct task_struct *task;	/* the key, since exec can change a tid; referenced */
	struct coz_session *session;	/* referenced */
	struct list_head session_link;
	union {
		struct rcu_head rcu;
		struct coz_member *next_dismissed;
	};

	/* The table holds one reference, and queued or running task work one each. */
	refcount_t refs ____cacheline_aligned;
	atomic_t exited;
	unsigned long code_pages;	/* its process's, when they were last announced */
	u16 map_period;			/* of the last announcement */
	u16 maps;			/* announced in that period */
	bool pause_queued;		/* like all below: used only on the thread's own CPU */
	bool stack_queued;
	unsigned long probed_at;	/* the last breakpoint that it hit */
	u64 pause_began;
	u64 pause_counted;
	struct callback_head pause;
	struct callback_head stack_work;
	struct callback_head mend_work;
	struct coz_watch *mending;	/* referenced while that is queued, or else NULL */
	u64 stack_id;			/* that it will be written with, or 0 */
	struct coz_wait_verdict verdict;
	struct coz_wait_guess guess;
	struct coz_member_quota quota;
	struct coz_path path;
	struct coz_clock clock;
	struct coz_requests requests;
	struct coz_mappings mappings;
};

extern struct hlist_head *coz_member_table;

static inline struct hlist_head *coz_member_bucket(const struct task_struct *task)
{
	return &coz_member_table[hash_ptr(task, COZ_MEMBER_HASH_BITS)];
}

/* The member, and its whole session, are valid until preemption or interrupts come back on. */
static inline struct coz_member *coz_member_find(const struct task_struct *task)
{
	struct coz_member *member;

	hlist_for_each_entry_rcu(member, coz_member_bucket(task), hash_link,
				 rcu_read_lock_any_held()) {
		if (member->task == task)
			return member;
	}
	return NULL;
}

int coz_members_init(void);
void coz_members_exit(void);

/*
 * Never sleeps; call it inside an RCU read section in which @task was found alive. @parent is the
 * current thread's member if @task is its new child. Returns 1 if @task has joined, 0 if it was a
 * member already, -EBUSY if it is in another session, or another negative errno.
 */
int coz_member_add(struct coz_session *session, struct task_struct *task,
		   const struct coz_member *parent);

/* True for the one call that finds the session's last live thread gone. */
bool coz_member_mark_exited(struct coz_member *member);

/* The thread has been freed, or runs on outside its session. Never sleeps. */
void coz_member_remove(struct coz_member *member);
void coz_member_put(struct coz_member *member);

static inline bool coz_member_has_left(const struct coz_member *member)
{
	return hlist_unhashed_lockless(&member->hash_link);
}

/* 0 if @task is in no session. Needs an RCU read section. */
u32 coz_member_session_id(const struct task_struct *task);

/* Removes every member for good, and waits until no hook can see the session. */
void coz_members_dismiss(struct coz_session *session);

bool coz_members_use_mm(struct coz_session *session, const struct mm_struct *mm);

int coz_members_list_processes(struct coz_session *session, struct coz_processes *request);

#endif
