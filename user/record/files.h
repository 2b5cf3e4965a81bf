/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the files that the members run, from when they are mapped until we can let go of them. */
#ifndef RECORD_FILES_H
#define RECORD_FILES_H

#include "record/session.h"

/* Once a tick: takes in the samples, searches the new files, and releases those left idle. */
bool files_follow(struct session *session, GError **err);

/* Shortens a wait of @timeout_ms as need be. Returns what to poll. */
int files_watch(const struct session *session, int *timeout_ms);

#endif
