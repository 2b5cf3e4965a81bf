/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the scheduler's findings into words, and keeps them for the profile. */
#ifndef RECORD_CAVEATS_H
#define RECORD_CAVEATS_H

#include "plan/scheduler.h"
#include "points/points.h"
#include "profile/records.h"

struct caveats;

struct caveats *caveats_new(struct scheduler *scheduler, const struct points *points,
			    struct messages *messages, double max_slowdown);
void caveats_free(struct caveats *caveats);

/* Takes the findings that are new, and tells the user. */
void caveats_relay(struct caveats *caveats);

/*
 * The latency of @point is wrong, and this run's is not to be ranked. Tells the user, once for a
 * point. @reason is copied. It gives the cause, from a small letter, and then the remedy; a line feed
 * may part the two.
 */
void caveats_distrust_latency(struct caveats *caveats, uint32_t point, const char *reason);

/* These borrow from @caveats. The second gives those that it has not given before. */
struct profile_verdicts caveats_all(const struct caveats *caveats);
struct profile_verdicts caveats_take_new(struct caveats *caveats);

#endif
