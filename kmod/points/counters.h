/* SPDX-License-Identifier: GPL-2.0 */
/* Progress points that the target counts by itself, in a page that it shares with the agent. */
#ifndef COZ_COUNTERS_H
#define COZ_COUNTERS_H

#include "points/numbered_probe.h"

struct coz_member;

enum coz_poll {
	COZ_POLL_SAMPLE,
	COZ_POLL_SWITCH,	/* under a run queue's lock */
	COZ_POLL_EXIT,		/* a thread's last switches, which are never passed over */
};

struct coz_counters {
	struct coz_numbered_probes __rcu *probes;
	struct page *page;		/* pinned; set once, before any probe */
	struct coz_readings *readings;	/* likewise */
};

/* Under the session's lock. */
int coz_counters_share(struct coz_counters *counters, u64 address);
int coz_counters_add(struct coz_counters *counters, u64 word, struct coz_probe_action action);
void coz_counters_remove(struct coz_counters *counters, u32 points);

void coz_counters_free(struct coz_counters *counters);

/*
 * From a hook, with interrupts off. Calls @notice, with @member and @why, for each counter that has
 * moved. False if they were not read, because other CPUs have just done so.
 */
bool coz_counters_read(struct coz_counters *counters, enum coz_poll why,
		       void (*notice)(struct coz_member *member, struct coz_probe_action action,
				      u32 count, enum coz_poll why),
		       struct coz_member *member);

static inline bool coz_counters_have_probes(const struct coz_counters *counters)
{
	return rcu_access_pointer(counters->probes);
}

#endif
