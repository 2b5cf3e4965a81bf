/* SPDX-License-Identifier: GPL-2.0 */
/* An experiment as it runs: the selected code, the epoch of the clocks, and the measured window. */
#ifndef COZ_TRIAL_H
#define COZ_TRIAL_H

#include <linux/rcupdate.h>
#include <linux/timekeeping.h>

#include "clock.h"
#include "selector.h"
#include "session.h"

struct coz_trial {
	u64 deadline;		/* written under lock; 0 once the experiment is over */
	u64 next_edge;		/* written under lock; no visit before this can open or close */
	u64 length_ns;
	u32 window_point;
	u32 min_visits;
	struct coz_selection selection;
	struct rcu_head rcu;
	struct coz_epoch epoch;

	raw_spinlock_t lock ____cacheline_aligned;	/* at the window's edges; for these two */
	struct coz_result result;	/* while the window is open, the readings at its opening */
	s64 paid_at_opening;

	struct coz_range ranges[];	/* the selection's */
};

void coz_trial_expire(struct coz_trial *trial, struct coz_session *session, u64 now);

/* The session's experiment if it still runs, and then the time too. Needs an RCU read section. */
static inline struct coz_trial *coz_trial_running(struct coz_session *session, u64 *now)
{
	struct coz_trial *trial = rcu_dereference_check(session->trial, rcu_read_lock_any_held());

	if (!trial)
		return NULL;
	*now = ktime_get_mono_fast_ns();
	if (*now < READ_ONCE(trial->deadline))
		return trial;
	if (READ_ONCE(trial->deadline))
		coz_trial_expire(trial, session, *now);
	return NULL;
}

/* From hooks, with interrupts off and @clock up to date. */
void coz_trial_visit(struct coz_trial *trial, struct coz_session *session, u32 point,
		     const struct coz_clock *clock);
void coz_trial_last_exit(struct coz_trial *trial, struct coz_session *session,
			 const struct coz_clock *clock);

/* Under the session's lock. */
int coz_trial_begin(struct coz_session *session, const struct coz_experiment *experiment);
int coz_trial_extend(struct coz_session *session, u64 deadline_ns);
int coz_trial_end(struct coz_session *session, struct coz_result *result);
void coz_trial_discard(struct coz_session *session);

/* Cuts short the experiment, if one runs. It is still to be collected. */
void coz_trial_halt(struct coz_session *session);

bool coz_trial_has_closed(struct coz_session *session);

#endif
