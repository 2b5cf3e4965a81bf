/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace of a recording, if the settings ask for one; else these do nothing. Once it is open, a
 * fault of the trace is a warning, and the profile goes on.
 */
#ifndef PERFETTO_TRACER_H
#define PERFETTO_TRACER_H

#include "record/session.h"

/* After the profile has been opened. It leaves an earlier trace in the file alone. */
bool tracer_open(struct session *session, GError **err);

/* Just before the run's startup, and at it. */
void tracer_start(struct session *session);
void tracer_note_startup(struct session *session, char *const *command);

void tracer_tick(struct session *session);

/* As each window is collected: if it is written, and then in any case. */
void tracer_note_experiment(struct session *session, const struct profile_experiment *experiment);
void tracer_note_window(struct session *session, const struct coz_result *result, bool written);

/* At the run's end, and once its profile is complete. A trace that has gone is an error. */
void tracer_stop(struct session *session);
void tracer_close(struct session *session, GError **err);

#endif
