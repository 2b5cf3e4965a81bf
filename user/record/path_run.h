/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the stacks and paths of a run with --no-pause, which has no experiments to carry them. */
#ifndef RECORD_PATH_RUN_H
#define RECORD_PATH_RUN_H

#include "record/diagnosis.h"

/* Begins as zeros. */
struct path_run {
	uint64_t written_at;	/* from the start of the run */
	bool is_kept;
};

/* Once a tick. From the first visit on it writes every second, so that a killed run keeps most. */
bool path_run_follow(struct path_run *state, const struct symptoms *run, struct samples *samples,
		     struct profile_writer *writer, GError **err);

/* Writes the rest, if a point was visited. */
bool path_run_finish(struct path_run *state, const struct settings *settings,
		     const struct symptoms *run, struct samples *samples,
		     struct profile_writer *writer, GError **err);

#endif
