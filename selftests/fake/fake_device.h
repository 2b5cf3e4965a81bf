/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the place of kernel/device.c and kernel/listener.c at link time, with a clock that moves
 * only in poll(). Link with --wrap=poll,--wrap=clock_gettime.
 *
 * The one member has one thread. For each visit of point 0 it runs FAKE_HOT_STEPS at one place, and
 * then the rest of FAKE_STEPS in code with no file. Each step gives a sample.
 */
#ifndef FAKE_DEVICE_H
#define FAKE_DEVICE_H

#include "base/clock.h"
#include "kernel/device.h"

#define FAKE_STEP_NS	NS_PER_MS
#define FAKE_STEPS	4
#define FAKE_HOT_STEPS	3
#define FAKE_FAULT	"the fake device has failed"

/* Times count from device_open(), and 0 is never. */
struct fake_script {
	const char *program;	/* object 1 */
	uint64_t hot_offset;
	uint64_t stretch;	/* each of a visit's steps is repeated this many more times */
	uint64_t sleeps_at;	/* or as soon after as a window is open */
	uint64_t wakes_at;
	uint64_t exits_at;
	uint64_t stopped_at;	/* over netlink */
	uint64_t begin_fails_at;
	uint64_t status_fails_at;
};

struct fake_window {
	struct coz_experiment experiment;
	struct coz_result result;	/* it opened at a time like the script's */
};

struct fake_log {
	GArray *windows;	/* struct fake_window: those that were collected */
	uint64_t hot_samples;	/* that were drained */
	uint64_t drained_in_window_at;	/* the last time */
	uint64_t longest_lease_ns;
	struct coz_outcome outcome;
	bool is_closed;
};

/* For the next device_open(). The log is good until the next call. */
const struct fake_log *fake_device_prepare(const struct fake_script *script);

#endif
