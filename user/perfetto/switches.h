/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the scheduler's events into a trace's stints and threads, by Perfetto's rules. */
#ifndef PERFETTO_SWITCHES_H
#define PERFETTO_SWITCHES_H

#include "perfetto/packet.h"
#include "perfetto/trace.h"

struct switches;

struct switches *switches_new(struct trace *trace);

/* Returns how many of the events in @bundle are of kinds that we don't read, or malformed. */
size_t switches_add(struct switches *switches, const struct FtraceBundle *bundle);

/* Fills the trace with what happened from @started on, and frees @switches. */
void switches_finish(struct switches *switches, int64_t started);

#endif
