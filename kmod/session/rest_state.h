/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a session is at rest, for the hooks to read. rest.c changes it. */
#ifndef COZ_REST_STATE_H
#define COZ_REST_STATE_H

#include <linux/ktime.h>
#include <linux/workqueue.h>

/* Written under the session's lock. */
struct coz_rest_state {
	bool resting;
	bool timed;		/* the session has asked for its hooks to be timed */
	u32 kept_points;	/* for the next rest */
	u32 barred_points;	/* whose probes don't count now */
	u64 began;
	u64 ended;		/* the last; 0 before the first */
	u64 total_ns;		/* of the rests that have ended */
	unsigned long due;	/* jiffies */
	struct delayed_work work;
};

static inline bool coz_rest_bars(const struct coz_rest_state *rest, u32 point)
{
	return READ_ONCE(rest->barred_points) & BIT(point);
}

static inline u64 coz_rest_total_ns(const struct coz_rest_state *rest)
{
	return rest->total_ns + (rest->resting ? ktime_get_mono_fast_ns() - rest->began : 0);
}

#endif
