/* SPDX-License-Identifier: GPL-2.0 */
/* An open session's state, which follows from what it has been told and so needs no lock. */
#ifndef COZ_STATE_H
#define COZ_STATE_H

#include "session/session.h"

#define COZ_TOLD_READY	BIT(0)
#define COZ_TOLD_DEFER	BIT(1)
#define COZ_TOLD_START	BIT(2)
#define COZ_TOLD_STOP	BIT(3)
#define COZ_TOLD_PATH	BIT(4)

static inline enum coz_state coz_state_after(unsigned int told)
{
	if (told & COZ_TOLD_STOP)
		return COZ_STATE_STOPPING;
	if (!(told & COZ_TOLD_READY))
		return COZ_STATE_PREPARING;
	return (told & COZ_TOLD_DEFER) && !(told & COZ_TOLD_START) ? COZ_STATE_DEFERRED :
								     COZ_STATE_RECORDING;
}

static inline enum coz_state coz_state_of(const struct coz_session *session)
{
	return coz_state_after(atomic_read(&session->told));
}

static inline bool coz_state_takes_samples(const struct coz_session *session)
{
	return coz_state_of(session) != COZ_STATE_DEFERRED && !READ_ONCE(session->rest.resting);
}

#endif
