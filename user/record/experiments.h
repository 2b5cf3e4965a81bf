/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the scheduler's windows in the module, one after another, and writes those that it keeps. */
#ifndef RECORD_EXPERIMENTS_H
#define RECORD_EXPERIMENTS_H

#include "perfetto/tracer.h"
#include "points/latencies.h"
#include "points/marked.h"
#include "profile/writer.h"
#include "record/caveats.h"
#include "record/monitor.h"
#include "record/samples.h"

/* All are borrowed. */
struct experiments_parts {
	struct device *device;
	struct symbolizer *symbolizer;
	const struct spaces *spaces;
	struct scheduler *scheduler;
	struct monitor *monitor;
	struct samples *samples;
	const struct points *points;
	struct marked *marked;
	struct latencies *latencies;
	struct caveats *caveats;
	struct tracer *tracer;
};

struct experiments;

struct experiments *experiments_new(const struct experiments_parts *parts);
void experiments_free(struct experiments *experiments);

/* Once a tick: collects the running window if it has @closed or is given up, or lets it go on. */
bool experiments_follow(struct experiments *experiments, struct profile_writer *writer, bool closed,
			GError **err);

/* Then begins the next, if none runs and there can be one. That takes code in scope. */
bool experiments_begin(struct experiments *experiments, bool has_code, GError **err);

/* Collects the running window, if any. */
bool experiments_stop(struct experiments *experiments, struct profile_writer *writer,
		      bool members_exited, GError **err);

/* At the end: finds the latencies that the run as a whole can't vouch for. */
void experiments_review(const struct experiments *experiments);

bool experiments_running(const struct experiments *experiments);
uint64_t experiments_written(const struct experiments *experiments);

#endif
