/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a trace is recorded into. Only an empty one, or a timeline of ours, is replaced. */
#ifndef PERFETTO_FILE_H
#define PERFETTO_FILE_H

#include "base/destination.h"

/* Opens and locks it, and leaves what it holds until trace_file_empty(). */
bool trace_file_open(struct destination *file, const char *path, GError **err);
bool trace_file_empty(const struct destination *file, const char *path, GError **err);

/* Once it is complete: fails if it is no longer at @path. The first is for any writer's trace. */
bool trace_file_check_place(const struct destination *file, const char *path, GError **err);
bool trace_file_check(const struct destination *file, const char *path, GError **err);

/* Puts the errno @cause into words. Returns false. */
bool trace_file_fail(const char *path, int cause, GError **err);

#endif
