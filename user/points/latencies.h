/* SPDX-License-Identifier: GPL-2.0 */
/* Collects each window's latency figures, and watches for begins and ends that drift apart. */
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

/* What was last read: one record for each latency point. */
size_t latencies_count(const struct latencies *latencies);
const struct profile_latency *latencies_records(const struct latencies *latencies);

/* In requests, whatever the stride. NULL if @point is not a latency point. */
const struct coz_latency *latencies_of(const struct latencies *latencies, uint32_t point);

/* A mask of the points whose requests overlap, so that only a count of all gives their latency. */
uint32_t latencies_overlapping(const struct latencies *latencies);

#endif
