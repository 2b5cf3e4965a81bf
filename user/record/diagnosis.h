/* SPDX-License-Identifier: GPL-2.0 */
/* Says what is wrong with a recording, and what to do about it. */
#ifndef RECORD_DIAGNOSIS_H
#define RECORD_DIAGNOSIS_H

#include "record/session.h"

/* Tells the user now, and takes over @text. */
void diagnosis_notify(const struct session *session, char *text);

/* The same, and the profile keeps it. */
void diagnosis_warn(struct session *session, char *text);

/* Passes on what could not be read of each object, and has not been said yet. */
void diagnosis_relay_notices(struct session *session);

/* Warns, once, that @experiment could never fit the bound on slowdown. */
void diagnosis_note_misfit(struct session *session, const struct coz_experiment *experiment);

/* Once, some seconds in: fails if no point has been visited, and warns of lesser trouble. */
bool diagnosis_watch(struct session *session, GError **err);

/* Sets *@err to the reason that no experiment has been written. Returns false. */
bool diagnosis_explain_empty(const struct session *session, GError **err);

/* At the end: warns of whatever makes the profile less than complete. */
void diagnosis_review(struct session *session);

#endif
