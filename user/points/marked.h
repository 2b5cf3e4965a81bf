/* SPDX-License-Identifier: GPL-2.0 */
/* The points that programs mark for themselves: with our coz.h, or with upstream's counters. */
#ifndef POINTS_MARKED_H
#define POINTS_MARKED_H

#include "record/session.h"

/* Probes the marks in the objects of object_sync_ids() from index @first on. */
bool marked_search(struct session *session, unsigned int first, GError **err);

/* Probes the counters that a launched program has asked for since the last call. */
bool marked_take_counters(struct session *session, GError **err);

/*
 * Between experiments: moves each mark's probes to the level that is hit often, but not too often.
 */
bool marked_retune(struct session *session, GError **err);

/* The object @id has gone, and its probes with it. */
void marked_forget(struct session *session, uint32_t id);

#endif
