/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace of a recording, if one is asked for; else these do nothing. Once it is open, a fault of
 * the trace is a warning, and the profile goes on. Times are on the module's clock.
 */
#ifndef PERFETTO_TRACER_H
#define PERFETTO_TRACER_H

#include "kernel/device.h"
#include "plan/window.h"
#include "points/points.h"
#include "profile/records.h"

struct tracer_options {
	const char *path;	/* borrowed; NULL for no trace */
	bool system_trace;
	bool record_command;
};

struct tracer;

struct tracer *tracer_new(const struct tracer_options *options, struct device *device,
			  const struct messages *messages);

/* After tracer_close(), if it was opened. */
void tracer_free(struct tracer *tracer);

/* After the profile has been opened. It leaves an earlier trace in the file alone. */
bool tracer_open(struct tracer *tracer, GError **err);
bool tracer_is_open(const struct tracer *tracer);

/* Just before the run's startup, and at it. */
void tracer_start(struct tracer *tracer);
void tracer_note_startup(struct tracer *tracer, uint64_t now, char *const *command);

/* The latest window opens no sooner than @opens_at. */
void tracer_tick(struct tracer *tracer, uint64_t now, const struct points *points,
		 uint64_t opens_at);

/* As each window is collected: if it is written, and then in any case. */
void tracer_note_experiment(struct tracer *tracer, const struct profile_experiment *experiment);
void tracer_note_window(struct tracer *tracer, enum window_kind kind,
			const struct coz_result *result, bool written);

/* At the run's end, with its last status, and once its profile is complete. */
void tracer_stop(struct tracer *tracer, uint64_t now, const struct coz_status *last);

/* A trace that has gone is an error. */
void tracer_close(struct tracer *tracer, GError **err);

#endif
