/* SPDX-License-Identifier: GPL-2.0 */
/* What the caller of a recording gives it, and hears from it. */
#ifndef RECORD_CALLER_H
#define RECORD_CALLER_H

#include "launch/launch.h"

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

#endif
