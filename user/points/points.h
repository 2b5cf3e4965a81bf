/* SPDX-License-Identifier: GPL-2.0 */
/* A session's progress points: those named in the settings, then those that programs mark. */
#ifndef POINTS_POINTS_H
#define POINTS_POINTS_H

#include "record/session.h"

bool points_init(struct session *session, GError **err);
void points_clear(struct points *points);

/* The marked point @name, which is added if new. NULL, with one warning, if there is no room. */
struct point *points_marked(struct session *session, const char *name, bool is_latency);

/* As prober_add(). */
int points_add_probes(struct session *session, const GArray *probes, GError **err);

/* Probes the objects of object_sync_ids() from index @first on. A missing name stays pending. */
bool points_search(struct session *session, unsigned int first, GError **err);

bool points_pending(const struct points *points);

/* Whether a pending name is in a library that may yet be loaded. */
bool points_may_come(const struct session *session);

/* Refuses a name that is still pending, with the nearest ones that exist. */
bool points_require(struct session *session, GError **err);

#endif
