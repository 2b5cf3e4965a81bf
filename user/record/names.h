/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the progress points and the fixed line in the code, as the objects come in. */
#ifndef RECORD_NAMES_H
#define RECORD_NAMES_H

#include "record/session.h"

/* Searches the objects that are new since the last call. A name that isn't there stays pending. */
bool names_search(struct session *session, GError **err);

/* Once a tick: in time, gives up on what is pending. */
bool names_watch(struct session *session, GError **err);

bool names_pending(const struct session *session);

/* Whether a name is pending that will be given up on within seconds. */
bool names_are_due(const struct session *session);

/* Whether what is pending may be in a library or a program that has yet to be loaded. */
bool names_may_come(const struct session *session);

/* Refuses a name that is still pending, with the nearest ones that exist. */
bool names_require(struct session *session, GError **err);

#endif
