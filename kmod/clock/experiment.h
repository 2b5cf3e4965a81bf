/* SPDX-License-Identifier: GPL-2.0 */
/* An experiment as it runs: the selected code, the epoch of the clocks, and the measured window. */
#ifndef COZ_EXPERIMENT_H
#define COZ_EXPERIMENT_H

#include <linux/ktime.h>
#include <linux/rcupdate.h>

#include "clock/quota.h"
#include "sample/selector.h"
#include "session/session.h"

struct coz_live_experiment {
	u64 deadline;		/* written under lock; 0 once the experiment is over */
	u64 next_edge;		/* written under lock; no visit before this can open or close */
	u64 length_ns;
	u32 window_point;
	u32 min_visits;
	u32 trap_ns;		/* what a hit of a breakpoint costs */
	bool is_slowdown;	/* even if by 0% */
	struct coz_selection selection;
	struct rcu_head rcu;
	struct coz_epoch epoch;

	raw_spinlock_t lock ____cacheline_aligned;	/* at the window's edges; for these three */
	struct coz_result result;	/* while the window is open, the readings at its opening */
	s64 paid_at_opening;
	s64 overhead_at_opening;

	atomic64_t paused_ns ____cacheline_aligned;	/* summed over threads */
	raw_spinlock_t quota_lock;			/* a leaf */
	struct coz_quota quotas[COZ_MAX_QUOTAS];

	struct coz_range ranges[];	/* the selection's */
};

void coz_experiment_expire(struct coz_live_experiment *experiment, struct coz_session *session,
			   u64 now);

/* The session's experiment if it still runs at @now. Needs an RCU read section. */
static inline struct coz_live_experiment *coz_experiment_at(struct coz_session *session, u64 now)
{
	struct coz_live_experiment *experiment =
		rcu_dereference_check(session->experiment, rcu_read_lock_any_held());

	if (!experiment || now < READ_ONCE(experiment->deadline))
		return experiment;
	if (READ_ONCE(experiment->deadline))
		coz_experiment_expire(experiment, session, now);
	return NULL;
}

/* The same for the present, which it gives if it gives an experiment. */
static inline struct coz_live_experiment *coz_experiment_running(struct coz_session *session,
								 u64 *now)
{
	if (!rcu_access_pointer(session->experiment))
		return NULL;
	*now = ktime_get_mono_fast_ns();
	return coz_experiment_at(session, *now);
}

/* COZ_SAMPLE_DISTORTED or 0. Pauses of one part in 32 are as little as the path's own error. */
static inline u16 coz_experiment_distortion(const struct coz_live_experiment *experiment, u64 now)
{
	if (!experiment)
		return 0;
	/* Holds alone change no order, since all threads have them at once. */
	if (coz_in_lockstep(&experiment->epoch))
		return experiment->epoch.speedup ? COZ_SAMPLE_DISTORTED : 0;
	return atomic64_read(&experiment->paused_ns) > coz_elapsed(experiment->epoch.began, now) / 32 ?
	       COZ_SAMPLE_DISTORTED : 0;
}

/* From hooks, with interrupts off and @clock up to date. */
void coz_experiment_visit(struct coz_live_experiment *experiment, struct coz_session *session,
			  u32 point, const struct coz_clock *clock);
void coz_experiment_last_exit(struct coz_live_experiment *experiment, struct coz_session *session,
			      const struct coz_clock *clock);

/* Under the session's lock. */
int coz_experiment_begin(struct coz_session *session, const struct coz_experiment *request);
int coz_experiment_extend(struct coz_session *session, u64 deadline_ns);
int coz_experiment_amend(struct coz_session *session, const struct coz_amendment *request);
int coz_experiment_end(struct coz_session *session, struct coz_result *result);
void coz_experiment_discard(struct coz_session *session);

/* Cuts short the experiment, if one runs. It is still to be collected. */
void coz_experiment_halt(struct coz_session *session);

bool coz_experiment_has_closed(struct coz_session *session);

#endif
