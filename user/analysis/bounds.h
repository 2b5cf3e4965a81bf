/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What trials prove with no baseline at all. Unpaused, a window's work would have taken at most
 * its real time, and at least that less its pauses.
 */
#ifndef ANALYSIS_BOUNDS_H
#define ANALYSIS_BOUNDS_H

#include "analysis/estimate.h"
#include "analysis/trials.h"

/*
 * Confines @slope to what the trials of @span allow, if all of them know their pauses. Its interval
 * first moves with it: a slope that its baselines put beyond a bound would else look surest of all.
 */
void bounds_confine(const struct trials *trials, struct index_span span, struct estimate *slope);

#endif
