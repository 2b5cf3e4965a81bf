/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time in which a program was idle, stopped or frozen, and which must change no gain. To the module
 * all three are a wait for an outsider.
 */
#ifndef ANALYSIS_IDLENESS_H
#define ANALYSIS_IDLENESS_H

#include "profile/profile.h"

/* Sets @stalled, by experiment, for those of @run's windows that such a time held up at @point. */
void idleness_find_stalls(const struct profile *profile, const struct run *run, uint32_t point,
			  bool *stalled);

/* How much of @run was such a time. It is no part of the windows that are not @stalled. */
double idleness_ns(const struct profile *profile, const struct run *run, const bool *stalled);

#endif
