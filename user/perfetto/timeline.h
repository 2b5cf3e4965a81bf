/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes what the profiler did as a Perfetto trace, as docs/perfetto.md describes it. Times are of
 * CLOCK_BOOTTIME, and may come in any order. Strings may hold any bytes.
 */
#ifndef PERFETTO_TIMELINE_H
#define PERFETTO_TIMELINE_H

#include <stdio.h>

#include "profile/records.h"

/* It is within the first packet of every timeline. */
#define TIMELINE_SIGNATURE "coz experiments"

struct timeline;

struct timeline_thread {
	int32_t pid;
	int32_t tid;
	const char *name;	/* like the next, NULL if it is unknown */
	const char *process;
};

/* Each packet is one write to @out, so another thread may put whole packets between them. */
struct timeline *timeline_new(FILE *out);
void timeline_free(struct timeline *timeline);

void timeline_begin_run(struct timeline *timeline, uint64_t time, const char *command);
void timeline_end_run(struct timeline *timeline, uint64_t time, uint64_t lost_events);

/* Its window opened at @time. */
void timeline_experiment(struct timeline *timeline, uint64_t time,
			 const struct profile_experiment *experiment);

/* A window that is not in the profile. */
void timeline_check(struct timeline *timeline, uint64_t began, uint64_t ended, const char *name);

void timeline_rate(struct timeline *timeline, uint64_t time, const char *point, double per_second);

/* It is @measured if it lies within an experiment's window. */
void timeline_pause(struct timeline *timeline, const struct timeline_thread *thread, uint64_t began,
		    uint64_t ended, bool measured);

void timeline_wake(struct timeline *timeline, const struct timeline_thread *waker, uint64_t sent,
		   const struct timeline_thread *wakee, uint64_t taken, int64_t delay_ns);

#endif
