/* SPDX-License-Identifier: GPL-2.0 */
/* A short list of probes that are known by a number: a system call's, or a counter's. */
#ifndef COZ_TAP_H
#define COZ_TAP_H

#include <linux/rcupdate.h>

#include "role.h"

#define COZ_TAP_REMOVED U32_MAX

struct coz_tap {
	u32 number;	/* may become COZ_TAP_REMOVED under a reader */
	struct coz_role role;
};

/* Replaced, never grown. Writers hold the session's lock, and readers are in RCU. */
struct coz_taps {
	struct rcu_head rcu;
	u32 count;
	struct coz_tap taps[];
};

int coz_taps_add(struct coz_taps __rcu **list, u32 number, struct coz_role role);

/* Removes the taps of the mask @points, and waits until no hook is using them. Can't fail. */
void coz_taps_remove(struct coz_taps __rcu **list, u32 points);

static inline const struct coz_taps *coz_taps_read(struct coz_taps __rcu *const *list)
{
	return rcu_dereference_check(*list, rcu_read_lock_any_held());
}

#endif
