/* SPDX-License-Identifier: GPL-2.0 */
/* Lets go of files that nobody runs any more: when the agent says so, or if it never comes. */
#ifndef COZ_RELEASE_H
#define COZ_RELEASE_H

#include "sample/object.h"

struct coz_session;

/* These two need the session's lock. */
int coz_release_list_idle(struct coz_session *session, struct coz_idle_objects *request);
int coz_release_object(struct coz_session *session, const struct coz_object *request);

/* For coz_objects_init(). */
void coz_release_expired(struct work_struct *work);

#endif
