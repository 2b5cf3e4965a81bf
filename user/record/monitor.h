/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the clock and the module's figures for the scheduler, and carries out its rests. */
#ifndef RECORD_MONITOR_H
#define RECORD_MONITOR_H

#include "kernel/device.h"
#include "plan/scheduler.h"
#include "points/points.h"

struct monitor;

/* @max_slowdown is the scheduler's. */
struct monitor *monitor_new(struct device *device, struct scheduler *scheduler,
			    struct points *points, double max_slowdown);
void monitor_free(struct monitor *monitor);

/* Before the session has members, on the thread that records. With a bound it rests at first. */
bool monitor_open(struct monitor *monitor, GError **err);

/* What the module has counted so far is not the run's. */
bool monitor_start_counting(struct monitor *monitor, GError **err);
void monitor_start_clock(struct monitor *monitor);

/* Once a tick. Fails too if the bound on slowdown can't be kept. */
bool monitor_read(struct monitor *monitor, GError **err);

/* Before the run, only this figure is needed. */
bool monitor_read_lost_events(struct monitor *monitor, GError **err);

/* Once a tick, with the arguments of scheduler_next_rest(). */
bool monitor_rest(struct monitor *monitor, const struct window *window, uint32_t kept_points,
		  GError **err);

/* 0 before the run. */
uint64_t monitor_started_at(const struct monitor *monitor);

/* These are of the last reading. The status counts visits, whatever the marks' levels. */
uint64_t monitor_now(const struct monitor *monitor);
uint64_t monitor_elapsed_ns(const struct monitor *monitor);
const struct coz_status *monitor_status(const struct monitor *monitor);

#endif
