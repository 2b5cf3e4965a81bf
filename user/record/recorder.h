/* SPDX-License-Identifier: GPL-2.0 */
/* One recording, from opening the session to closing the profile. It prints nothing. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "launch/launch.h"
#include "profile/writer.h"
#include "record/settings.h"

enum recorder_ending {
	RECORDER_STOPPED,	/* by the caller or a failure, if at all */
	RECORDER_EXITED,
	RECORDER_TIMED_OUT,
	RECORDER_SETTLED,	/* this and the next only with until_confident */
	RECORDER_NO_POINTS,
	RECORDER_RATE_LIMITED,
};

struct recorder_progress {
	enum recorder_ending ending;
	uint64_t elapsed_ns;
	uint64_t experiments;	/* written to the profile */
	uint64_t visits;	/* to all points */
	bool is_kept;		/* the profile has experiments or, with no_pause, stacks */
};

/* Any function may be NULL. */
struct recorder_observer {
	void (*progress)(const struct recorder_progress *progress, void *data);
	void (*warning)(const char *text, void *data);
	void (*note)(const char *text, void *data);
	void (*deferred)(void *data);	/* ready, and not yet started */
	void *data;
};

/* Running processes, or a command that is being held, or else the settings' domain. */
struct recorder_target {
	const pid_t *pids;
	size_t nr_pids;
	struct launch *launch;
};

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
