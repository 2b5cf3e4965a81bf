/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a session's samples. */
#ifndef SELFTESTS_RINGS_H
#define SELFTESTS_RINGS_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "worker.h"

struct rings {
	struct coz_info info;
	char *memory;
	union sample *last;	/* of each ring */
};

union sample {
	struct coz_sample fields;
	uint64_t words[COZ_MAX_SAMPLE_WORDS];
};

/* The innermost frame in user code, or 0. */
uint64_t user_frame(const union sample *sample);

struct rings rings_map(int session);
struct rings rings_map_events(int session);
struct coz_ring *rings_at(const struct rings *rings, unsigned int cpu);

/* Each takes one record from any ring; false if all are empty. */
bool rings_next(const struct rings *rings, union sample *sample);
bool rings_next_event(const struct rings *rings, struct coz_event *event);

/* Empties the rings, and counts the samples of the thread @tid. */
long rings_drain(const struct rings *rings, pid_t tid);

/* Has the idle @worker burn some CPU time, and empties the rings. */
bool is_sampled(const struct rings *rings, struct worker *worker);

#endif
