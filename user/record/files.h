/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the files that the members run, from when they are mapped until we can let go of them. */
#ifndef RECORD_FILES_H
#define RECORD_FILES_H

#include "record/names.h"
#include "record/samples.h"

/* All are borrowed. */
struct files_parts {
	struct device *device;
	struct object_sync *sync;
	struct samples *samples;
	struct marked *marked;
	struct names *names;
	bool in_domain;
};

struct files;

struct files *files_new(const struct files_parts *parts);

/* After device_close(). */
void files_free(struct files *files);

/* Once there are members, and before the next two. */
bool files_listen(struct files *files, GError **err);

/*
 * Once a tick: takes in the samples, searches the new files, and releases those left idle.
 * @lost_events is the module's count. Samples count only once the run has @started.
 */
bool files_follow(struct files *files, uint64_t lost_events, bool started, GError **err);

/* Shortens a wait of @timeout_ms as need be. Returns what to poll. */
int files_watch(const struct files *files, int *timeout_ms);

#endif
