/* SPDX-License-Identifier: GPL-2.0 */
/* A session at rest keeps its members and its points, but neither samples nor probes them. */
#ifndef COZ_REST_H
#define COZ_REST_H

#include <linux/workqueue.h>

#include <coz_abi.h>

struct coz_session;

/* Written under the session's lock. */
struct coz_rest_state {
	bool resting;
	bool timed;		/* the session has asked for its hooks to be timed */
	u32 kept_points;	/* for the next rest */
	u32 barred_points;	/* whose probes don't count now */
	u64 began;
	u64 total_ns;		/* of the rests that have ended */
	unsigned long due;	/* jiffies */
	struct delayed_work work;
};

static inline bool coz_rest_bars(const struct coz_rest_state *rest, u32 point)
{
	return READ_ONCE(rest->barred_points) & BIT(point);
}

/* A session starts awake, and stays so until coz_rest_request(). */
int coz_rest_init(struct coz_session *session);
void coz_rest_exit(struct coz_session *session);

/* These three need the session's lock. */
int coz_rest_request(struct coz_session *session, const struct coz_rest *request);
u64 coz_rest_total_ns(const struct coz_rest_state *rest);
int coz_rest_add_probe(struct coz_session *session, const struct coz_probe *request);

#endif
