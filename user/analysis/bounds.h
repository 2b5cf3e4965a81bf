/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What trials prove with no baseline at all. Unpaused, a window's work would have taken at most
 * its real time, and at least that less its pauses.
 */
#ifndef ANALYSIS_BOUNDS_H
#define ANALYSIS_BOUNDS_H

#include "analysis/estimate.h"
#include "analysis/trials.h"

/* Confines @slope to what the trials of @span allow, if all of them know their pauses. */
void bounds_confine(const struct trials *trials, struct index_span span, struct estimate *slope);

/*
 * The same, but the interval first moves with the value. A curve's points weigh by their intervals,
 * and one that its baselines put beyond a bound would otherwise look the surest of all.
 */
void bounds_move_into(const struct trials *trials, struct index_span span, struct estimate *slope);

#endif
