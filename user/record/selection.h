/* SPDX-License-Identifier: GPL-2.0 */
/* From a target to the code that the module selects. */
#ifndef RECORD_SELECTION_H
#define RECORD_SELECTION_H

#include "kernel/device.h"
#include "plan/scheduler.h"
#include "symbols/symbolizer.h"

/* Compiles @window's target, if it has one, and begins its experiment in the module. */
bool selection_begin(struct device *device, struct symbolizer *symbolizer,
		     const struct window *window, const GArray *spins, GError **err);

/* The copies of @target's binary so far: a selection misses those that come later. */
struct arrivals selection_arrivals(const struct target *target, void *symbolizer);

#endif
