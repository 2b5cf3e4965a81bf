/* SPDX-License-Identifier: GPL-2.0 */
/* Collects each window's latency figures, and watches for begins and ends that drift apart. */
#ifndef POINTS_LATENCIES_H
#define POINTS_LATENCIES_H

#include "record/session.h"

struct latencies {
	struct coz_latency figures[COZ_MAX_LATENCIES];	/* in requests, whatever the stride */
	struct profile_latency records[COZ_MAX_LATENCIES];	/* these borrow from those */
	size_t count;
};

/* For the window that has just been collected. */
bool latencies_read(struct session *session, struct latencies *latencies, GError **err);

/* NULL if @point is not a latency point. */
const struct coz_latency *latencies_of(const struct latencies *latencies, uint32_t point);

#endif
