/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU time that hooks, samples and probes take from a session's members, on each CPU. */
#ifndef COZ_COST_H
#define COZ_COST_H

#include <linux/jump_label.h>
#include <linux/ktime.h>
#include <linux/percpu.h>

#include "clock/experiment.h"

struct coz_member;

/* Of this CPU, whichever sessions they were for. */
struct coz_hook_calls {
	u32 count;		/* wraps, like the next two */
	u32 next_timed;
	u32 charged;		/* to a clock, or to nobody */
	u32 timed;		/* those that the mean rests on */
	u32 mean_ns;
};

DECLARE_STATIC_KEY_FALSE(coz_cost_wanted);
DECLARE_PER_CPU(struct coz_hook_calls, coz_hook_calls);

/* Makes @call, a hook that concerns the current thread or @other, and now and then times it. */
#define COZ_COST_OF(call, other) do {						\
	if (unlikely((s32)(this_cpu_inc_return(coz_hook_calls.count) -		\
			   this_cpu_read(coz_hook_calls.next_timed)) >= 0)) {	\
		u64 began = ktime_get_mono_fast_ns();				\
										\
		call;								\
		coz_cost_note_hook(began, other);				\
	} else {								\
		call;								\
	}									\
} while (0)

/* A member takes this CPU from a stranger. Of the calls so far, only the last @own were for it. */
static inline void coz_cost_begin_charging(u32 own)
{
	__this_cpu_write(coz_hook_calls.charged, __this_cpu_read(coz_hook_calls.count) - own);
}

/* Puts the hooks and traps on this CPU since the last call down to @clock, which is up to date. */
static inline void coz_cost_charge(struct coz_clock *clock,
				   const struct coz_live_experiment *experiment,
				   struct coz_session_cpu *cpu)
{
	struct coz_hook_calls *calls = this_cpu_ptr(&coz_hook_calls);

	/* Those from before the experiment are none of its own, and a pause is off the clock. */
	if (cpu->charged_epoch == experiment->epoch.id && !clock->pausing)
		coz_clock_add_overhead(clock, &experiment->epoch,
				       (u64)(calls->count - calls->charged) * calls->mean_ns,
				       (cpu->cost.hits - cpu->charged_hits) * experiment->trap_ns);
	cpu->charged_epoch = experiment->epoch.id;
	calls->charged = calls->count;
	cpu->charged_hits = cpu->cost.hits;
}

void coz_cost_note_hook(u64 began, const struct task_struct *other);

/* The current thread, @member, has had @sample, which was due at @due. Needs interrupts off. */
void coz_cost_note_sample(struct coz_member *member, const struct coz_sample *sample, u64 due);

/* The same for the walk of a wait's stack, which @began then. */
void coz_cost_note_walk(struct coz_member *member, u64 began);

/* Needs the session's lock. */
int coz_cost_report(struct coz_session *session, struct coz_costs *request);

#endif
