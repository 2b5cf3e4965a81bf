/* SPDX-License-Identifier: GPL-2.0 */
/* Who is in the session. */
#ifndef MEMBERS_MEMBERS_H
#define MEMBERS_MEMBERS_H

#include "record/session.h"

bool targets_add(struct session *session, pid_t pid, GError **err);

/* Adds @pids, or else the settings' domain, and tells the observer who is in. */
bool targets_attach(struct session *session, const pid_t *pids, size_t nr_pids, GError **err);

/* Adds what the members have mapped to the object sync. */
bool targets_scan(struct session *session, GError **err);

/* For the profile's startup record: a new list ended by NULL, and empty for a domain. */
char **targets_command(const struct session *session);

/* The first one's executable, as a new string. Its own argv[0] may be a title, with secrets. */
char *targets_program(const struct session *session);

#endif
