/* SPDX-License-Identifier: GPL-2.0 */
/* A session that follows the critical path, and the samples that it has given. */
#ifndef SELFTESTS_PATHS_H
#define SELFTESTS_PATHS_H

#include "rings.h"

/* A sample with only its innermost user frame. */
struct step {
	struct coz_link link;
	uint64_t time;
	uint64_t frame;
	uint32_t weight_ns;
	pid_t tid;
	int syscall;
	uint16_t flags;
	uint8_t quota;
};

struct path {
	int session;
	struct rings rings;
	struct step *steps;
	size_t count;
};

/* Takes over @session, which is still preparing. */
struct path path_follow(int session);
void path_close(struct path *path);

/* Replaces the steps with those that have come since. */
void path_read(struct path *path);

/* NULL if no step has that id. */
const struct step *path_find(const struct path *path, uint64_t id);

/* The time that the steps say @worker waited for that, and the longest such wait or NULL. */
int64_t path_waited(const struct path *path, const struct worker *worker, enum coz_wait wait);
const struct step *path_longest(const struct path *path, const struct worker *worker,
				enum coz_wait wait);

/* Begins an experiment with no window point, on those @waits of any code. */
void path_speed_up_waits(const struct path *path, uint32_t waits, int speedup_percent);

#endif
