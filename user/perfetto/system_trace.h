/* SPDX-License-Identifier: GPL-2.0 */
/* The scheduler's events, fetched from Perfetto's traced on a thread, so that it can't hold us up. */
#ifndef PERFETTO_SYSTEM_TRACE_H
#define PERFETTO_SYSTEM_TRACE_H

#include <stdio.h>

#include "base/error.h"

struct system_trace;

/* Gets the service ready. Whole packets will go to @out. */
struct system_trace *system_trace_prepare(FILE *out, bool record_command, GError **err);

/* Returns once it is recording, or has failed. */
void system_trace_start(struct system_trace *trace);

/* Neither waits. */
void system_trace_stop(struct system_trace *trace);
bool system_trace_has_ended(const struct system_trace *trace);

/* Stops it, waits a bounded time for the rest, and frees it. False if anything is missing. */
bool system_trace_finish(struct system_trace *trace, GError **err);

#endif
