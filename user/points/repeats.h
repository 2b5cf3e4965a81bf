/* SPDX-License-Identifier: GPL-2.0 */
/* For a command that is run again and again by a repeater, which runs our own code. */
#ifndef POINTS_REPEATS_H
#define POINTS_REPEATS_H

#include "objects/object_sync.h"
#include "points/points.h"

/* Keeps the repeater's lines and names, which are not the command's, from the symbolizer. */
bool repeats_leave_out_repeater(struct device *device, struct object_sync *sync, GError **err);

/* Adds a point that is visited after each good run. */
bool repeats_count_runs(struct device *device, struct points *points, GError **err);

#endif
