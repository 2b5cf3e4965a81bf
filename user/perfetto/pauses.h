/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the module's events on a timeline. A pause is cut at the edges of the experiments that are
 * in the profile, so it is held until the fate of its experiment is known.
 */
#ifndef PERFETTO_PAUSES_H
#define PERFETTO_PAUSES_H

#include <coz_abi.h>
#include <glib.h>

#include "perfetto/timeline.h"

/* 4 MiB. Past this, what is held is written as if its experiment will be kept. */
#define PAUSES_MAX_HELD 65536

struct pauses;

/* Times here are the module's. Adding @to_boot gives the timeline's. */
struct pauses *pauses_new(struct timeline *timeline, uint64_t to_boot);
void pauses_free(struct pauses *pauses);

void pauses_take(const struct coz_event *event, void *data);
bool pauses_are_many(const struct pauses *pauses);

/* Each experiment that is written, in order. */
void pauses_note_window(struct pauses *pauses, uint64_t opened, uint64_t closed);

/* Writes what is held. Time from @open_since on, which may be UINT64_MAX, counts as measured. */
void pauses_flush(struct pauses *pauses, uint64_t open_since);

#endif
