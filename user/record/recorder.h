/* SPDX-License-Identifier: GPL-2.0 */
/* One recording, from opening the session to closing the profile. It prints nothing. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "profile/writer.h"
#include "record/caller.h"
#include "record/settings.h"

struct session;

/* Quick: opens a session with the module. @settings are checked, and with @target outlive it. */
struct session *recorder_open(const struct settings *settings, const struct recorder_target *target,
			      const struct recorder_observer *observer, GError **err);
uint32_t recorder_id(const struct session *session);

/*
 * Records until the targets exit, the settings say so, a stop comes over netlink or @stop_fd is
 * readable. It takes over @writer, or if that is NULL opens the settings' output. An empty profile
 * is a failure. Either way *@outcome is set on return, and the experiments that it counts are in
 * the profile. No target is ever signalled.
 */
bool recorder_run(struct session *session, struct profile_writer *writer, int stop_fd,
		  struct recorder_progress *outcome, GError **err);

/* Those who wait for the session are woken, and given @error (NULL for a success). */
void recorder_close(struct session *session, const GError *error);

#endif
