/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Credit for the time that a member spends off its CPU: selected waits, and throttling. All of these
 * need interrupts off, on the CPU that the member is leaving, taking or running on.
 */
#ifndef COZ_WAITS_H
#define COZ_WAITS_H

#include "clock/experiment.h"
#include "members/member.h"

/* It is blocking where its last wait was of a kind that is selected. */
static inline bool coz_wait_may_be_selected(const struct coz_member *member,
					    const struct coz_live_experiment *experiment)
{
	return experiment->selection.waits & BIT(member->path.sites[member->path.site].wait);
}

void coz_wait_begin(struct coz_member *member, struct coz_live_experiment *experiment);

/* At a sample that weighs @weight_ns: whether it is to pause for the threads that queue behind it. */
bool coz_wait_must_make_way(struct coz_member *member, struct coz_live_experiment *experiment,
			    u32 weight_ns);

/* As it leaves its CPU, in an experiment on more CPUs. */
void coz_wait_note_queue(struct coz_member *member, const struct coz_epoch *epoch);

/* Before its clock takes the CPU. True if it had to guess, and needs coz_wait_settle(). */
bool coz_wait_end(struct coz_member *member, struct coz_live_experiment *experiment,
		  const struct coz_absence *absence, u64 now, bool after_outsider);

/* @stack is where the current thread's waits were, since it was last in user mode. */
void coz_wait_settle(struct coz_member *member, const struct coz_sample *stack);

/* As it leaves its CPU, and after its clock has taken one. The second says whether it is to pause. */
void coz_wait_charge_quota(struct coz_member *member, struct coz_live_experiment *experiment);
bool coz_wait_end_throttle(struct coz_member *member, struct coz_live_experiment *experiment,
			   u64 throttled_ns);

#endif
