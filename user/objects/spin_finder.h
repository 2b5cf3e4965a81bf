/* SPDX-License-Identifier: GPL-2.0 */
/* Tells which samples are of a thread that spins, and keeps the loops that they were in. */
#ifndef OBJECTS_SPIN_FINDER_H
#define OBJECTS_SPIN_FINDER_H

#include "symbols/symbolizer.h"

struct spin_finder;

/* @symbolizer is borrowed. */
struct spin_finder *spin_finder_new(const struct symbolizer *symbolizer);
void spin_finder_free(struct spin_finder *finder);

/*
 * Whether @sample is in a known spin loop or in sched_yield. Its objects must have been met. A loop
 * is known from the second sample at any one of its instructions.
 */
bool spin_finder_add(struct spin_finder *finder, const struct coz_sample *sample);

void spin_finder_forget_object(struct spin_finder *finder, uint32_t id);

/* Of struct coz_range, ascending and disjoint. It lasts until the next call. */
const GArray *spin_finder_ranges(struct spin_finder *finder);

#endif
