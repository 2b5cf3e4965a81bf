/* SPDX-License-Identifier: GPL-2.0 */
/* Collects each window's latency figures, and tells when they are not to be trusted. */
#ifndef POINTS_LATENCIES_H
#define POINTS_LATENCIES_H

#include "kernel/device.h"
#include "points/points.h"
#include "profile/records.h"

struct latencies;

struct latencies *latencies_new(struct device *device, const struct points *points,
				struct messages *messages);
void latencies_free(struct latencies *latencies);

/* For the window that has just been collected. The last rest ended @unbroken_ns ago. */
bool latencies_read(struct latencies *latencies, uint64_t unbroken_ns, GError **err);

/* That window goes into the profile. */
void latencies_note_kept(struct latencies *latencies);

/*
 * Why the latency of @point is wrong and what to do, to be freed; or NULL. Some reasons show only
 * once the run is over. Then it also warns of lesser trouble.
 */
char *latencies_doubt(const struct latencies *latencies, uint32_t point, bool is_final);

/* What was last read: one record for each latency point. */
size_t latencies_count(const struct latencies *latencies);
const struct profile_latency *latencies_records(const struct latencies *latencies);

/* In requests, whatever the stride. NULL if @point is not a latency point. */
const struct coz_latency *latencies_of(const struct latencies *latencies, uint32_t point);

/* A mask of the points whose requests overlap, so that only a count of all gives their latency. */
uint32_t latencies_overlapping(const struct latencies *latencies);

#endif
