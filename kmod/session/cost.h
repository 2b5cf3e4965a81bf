/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU time that hooks, samples and probes take from a session's members, on each CPU. */
#ifndef COZ_COST_H
#define COZ_COST_H

#include <linux/jump_label.h>
#include <linux/ktime.h>
#include <linux/percpu.h>

#include <coz_abi.h>

struct coz_member;
struct coz_session;

DECLARE_STATIC_KEY_FALSE(coz_cost_wanted);
DECLARE_PER_CPU(int, coz_cost_countdown);

/* Makes @call, a hook that concerns the current thread or @other, and now and then times it. */
#define COZ_COST_OF(call, other) do {						\
	if (static_branch_unlikely(&coz_cost_wanted) &&				\
	    unlikely(this_cpu_dec_return(coz_cost_countdown) <= 0)) {		\
		u64 began = ktime_get_mono_fast_ns();				\
										\
		call;								\
		coz_cost_note_hook(began, other);				\
	} else {								\
		call;								\
	}									\
} while (0)

void coz_cost_note_hook(u64 began, const struct task_struct *other);

/* The current thread, @member, has had @sample, which was due at @due. Needs interrupts off. */
void coz_cost_note_sample(struct coz_member *member, const struct coz_sample *sample, u64 due);

/* The same for the walk of a wait's stack, which @began then. */
void coz_cost_note_walk(struct coz_member *member, u64 began);

/* Needs the session's lock. */
int coz_cost_report(struct coz_session *session, struct coz_costs *request);

#endif
