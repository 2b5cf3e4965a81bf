// SPDX-License-Identifier: GPL-2.0
#include "clock/experiment.h"
#include "sample/sampler.h"
#include "session/control.h"
#include "session/state.h"
#include "uapi/events.h"

static void tell(struct coz_session *session, unsigned int news)
{
	unsigned int before = atomic_fetch_or(news, &session->told);
	enum coz_state state = coz_state_after(before | news);

	if (state == coz_state_after(before))
		return;
	/* The barrier of the exchange pairs with that in coz_experiment_begin(). */
	if (state == COZ_STATE_STOPPING)
		coz_experiment_halt(session);
	if (coz_state_after(before) == COZ_STATE_DEFERRED)
		coz_sampler_rearm_all();
	wake_up_interruptible_all(&session->poll);
	coz_events_announce_state(session->id, state);
}

int coz_control_ready(struct coz_session *session, u32 flags)
{
	lockdep_assert_held(&session->lock);
	if (flags & ~(COZ_READY_DEFERRED | COZ_READY_PATH))
		return -EINVAL;
	if (coz_state_of(session) == COZ_STATE_PREPARING)
		tell(session, COZ_TOLD_READY | (flags & COZ_READY_DEFERRED ? COZ_TOLD_DEFER : 0) |
			      (flags & COZ_READY_PATH ? COZ_TOLD_PATH : 0));
	return 0;
}

int coz_control_set_outcome(struct coz_session *session, const struct coz_outcome *outcome)
{
	lockdep_assert_held(&session->lock);
	if (outcome->reserved || outcome->error > MAX_ERRNO ||
	    !memchr(outcome->message, '\0', sizeof(outcome->message)))
		return -EINVAL;
	session->outcome = *outcome;
	session->has_outcome = true;
	return 0;
}

void coz_control_start(struct coz_session *session)
{
	tell(session, COZ_TOLD_START);
}

void coz_control_stop(struct coz_session *session)
{
	tell(session, COZ_TOLD_STOP);
}
