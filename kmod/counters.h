/* SPDX-License-Identifier: GPL-2.0 */
/* Progress points that the target counts by itself, in a page that it shares with the agent. */
#ifndef COZ_COUNTERS_H
#define COZ_COUNTERS_H

#include "tap.h"

struct coz_counters {
	struct coz_taps __rcu *taps;
	struct page *page;		/* pinned; set once, before any tap */
	u64 *seen;			/* each word of the page, as last read */
};

/* Under the session's lock. */
int coz_counters_share(struct coz_counters *counters, u64 address);
int coz_counters_add(struct coz_counters *counters, u64 word, struct coz_role role);
void coz_counters_remove(struct coz_counters *counters, u32 points);

void coz_counters_free(struct coz_counters *counters);

/* From a hook in @member, with interrupts off. @may_wake as for coz_point_notice(). */
void coz_counters_read(struct coz_counters *counters, struct coz_member *member, bool may_wake);

static inline void coz_counters_poll(struct coz_counters *counters, struct coz_member *member,
				     bool may_wake)
{
	if (rcu_access_pointer(counters->taps))
		coz_counters_read(counters, member, may_wake);
}

#endif
