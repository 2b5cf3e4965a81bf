/* SPDX-License-Identifier: GPL-2.0 */
/* The records that open and close a run in the profile. */
#ifndef RECORD_RUN_HEADER_H
#define RECORD_RUN_HEADER_H

#include "record/session.h"

/* Starts the session's clock too. Arguments are stored only if the settings ask for them. */
bool bookends_write_startup(struct session *session, char *const *command, GError **err);
bool bookends_write_ending(struct session *session, enum profile_terminal terminal, GError **err);

#endif
