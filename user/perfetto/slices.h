/* SPDX-License-Identifier: GPL-2.0 */
/* Turns track events, which come in any order, into a trace's slices, flows and counts. */
#ifndef PERFETTO_SLICES_H
#define PERFETTO_SLICES_H

#include "perfetto/packet.h"
#include "perfetto/trace.h"

struct slices;

struct slices *slices_new(struct trace *trace);

/* False if @event is of a kind that we don't read. */
bool slices_add(struct slices *slices, int64_t time, const struct TrackEvent *event);

/* Fills the trace, and frees @slices. Returns how many slices never end. */
size_t slices_finish(struct slices *slices);

#endif
