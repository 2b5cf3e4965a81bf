/* SPDX-License-Identifier: GPL-2.0 */
/* The points that programs mark for themselves: with our coz.h, or with upstream's counters. */
#ifndef POINTS_MARKED_H
#define POINTS_MARKED_H

#include "launch/counters.h"
#include "points/points.h"
#include "points/prober.h"

struct marked;

/* @counters are a launched command's, or NULL. */
struct marked *marked_new(struct device *device, struct symbolizer *symbolizer,
			  struct points *points, struct counters *counters);
void marked_free(struct marked *marked);

/* Probes the marks in the objects of @ids (uint32_t) from index @first on. */
bool marked_search(struct marked *marked, const GArray *ids, unsigned int first, GError **err);

/* Probes the counters that a launched program has asked for since the last call. */
bool marked_take_counters(struct marked *marked, GError **err);

/* The object @id has gone, and its probes with it. */
void marked_forget(struct marked *marked, uint32_t id);

/* Whether the point may be probed at a level above 0, which is hit at only some visits. */
bool marked_may_skip_visits(const struct marked *marked, uint32_t number);

/* Only between experiments. */
bool marked_move_to_level(struct marked *marked, uint32_t number, unsigned int level, GError **err);

#endif
