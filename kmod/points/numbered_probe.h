/* SPDX-License-Identifier: GPL-2.0 */
/* A short list of probes that are known by a number: a system call's, or a counter's. */
#ifndef COZ_NUMBERED_PROBE_H
#define COZ_NUMBERED_PROBE_H

#include <linux/rcupdate.h>

#include "points/probe_action.h"

#define COZ_PROBE_REMOVED U32_MAX

struct coz_numbered_probe {
	u32 number;	/* may become COZ_PROBE_REMOVED under a reader */
	struct coz_probe_action action;
};

/* Replaced, never grown. Writers hold the session's lock, and readers are in RCU. */
struct coz_numbered_probes {
	struct rcu_head rcu;
	u32 count;
	struct coz_numbered_probe list[];
};

int coz_numbered_probes_add(struct coz_numbered_probes __rcu **list, u32 number,
			    struct coz_probe_action action);

/* Removes the probes of the mask @points, and waits until no hook is using them. Can't fail. */
void coz_numbered_probes_remove(struct coz_numbered_probes __rcu **list, u32 points);

static inline const struct coz_numbered_probes *
coz_numbered_probes_read(struct coz_numbered_probes __rcu *const *list)
{
	return rcu_dereference_check(*list, rcu_read_lock_any_held());
}

#endif
