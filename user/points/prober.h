/* SPDX-License-Identifier: GPL-2.0 */
/* Sets probes on code. Where the module refuses an instruction, it takes one that runs as often. */
#ifndef POINTS_PROBER_H
#define POINTS_PROBER_H

#include "kernel/device.h"
#include "symbols/symbolizer.h"

/* It remembers the code that it has read, so free it before the symbolizer changes. */
struct prober;

struct prober *prober_new(struct device *device, struct symbolizer *symbolizer);
void prober_free(struct prober *prober);

/*
 * Sets @probes (struct coz_probe), which are of one point, and returns how many it set, or -1. It
 * passes over a file that has been written over, with a notice: its new contents are another object.
 */
int prober_add(struct prober *prober, const GArray *probes, GError **err);

/* The same, with a prober of its own. */
int prober_add_once(struct device *device, struct symbolizer *symbolizer, const GArray *probes,
		    GError **err);

#endif
