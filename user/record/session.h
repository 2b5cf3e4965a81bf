/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of one recording. Only the recorder sees them all. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "launch/linger.h"
#include "record/caller.h"
#include "record/diagnosis.h"
#include "record/experiments.h"
#include "record/files.h"
#include "record/path_run.h"
#include "record/run_header.h"

struct session {
	const struct settings *settings;
	const struct recorder_target *target;
	struct recorder_observer observer;

	/* Each of these knows only some of those before it. */
	struct device *device;
	struct messages *messages;
	struct kernel_symbols *kernel;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct scheduler *scheduler;
	struct members *members;
	struct linger *linger;
	struct points *points;
	struct named *named;
	struct marked *marked;
	struct latencies *latencies;
	struct tracer *tracer;
	struct monitor *monitor;
	struct caveats *caveats;
	struct diagnosis *diagnosis;
	struct samples *samples;
	struct names *names;
	struct files *files;
	struct experiments *experiments;
	struct run_header *header;	/* NULL until the run is about to start */
	struct profile_writer *writer;

	struct path_run path_run;
	enum recorder_ending ending;
	bool members_exited;
	bool lost_profile;
};

/* Takes over @device. */
struct session *session_new(struct device *device, const struct settings *settings,
			    const struct recorder_target *target,
			    const struct recorder_observer *observer);
void session_free(struct session *session);

/* These are done both before the run starts and at each of its ticks. */
void session_relay_notices(struct session *session);
bool session_follow_files(struct session *session, GError **err);
bool session_begin_experiment(struct session *session, GError **err);

#endif
