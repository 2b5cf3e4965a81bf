// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "tap.h"

int coz_taps_add(struct coz_taps __rcu **list, u32 number, struct coz_role role)
{
	struct coz_taps *old = rcu_dereference_protected(*list, true);
	u32 count = old ? old->count : 0;
	struct coz_taps *new;

	for (u32 i = 0; i < count; i++) {
		if (old->taps[i].number == number && coz_same_role(old->taps[i].role, role))
			return -EEXIST;
	}
	new = kzalloc(struct_size(new, taps, count + 1), GFP_KERNEL);
	if (!new)
		return -ENOMEM;
	for (u32 i = 0; i < count; i++) {
		if (old->taps[i].number != COZ_TAP_REMOVED)
			new->taps[new->count++] = old->taps[i];
	}
	if (new->count == COZ_MAX_TAPS) {
		kfree(new);
		return -ENOSPC;
	}
	new->taps[new->count++] = (struct coz_tap){ .number = number, .role = role };
	rcu_assign_pointer(*list, new);
	if (old)
		kfree_rcu(old, rcu);
	return 0;
}

/* In place, so that closing a session needs no memory and the other taps miss nothing. */
void coz_taps_remove(struct coz_taps __rcu **list, u32 points)
{
	struct coz_taps *taps = rcu_dereference_protected(*list, true);
	bool removed = false, left = false;

	for (u32 i = 0; taps && i < taps->count; i++) {
		struct coz_tap *tap = &taps->taps[i];

		if (tap->number == COZ_TAP_REMOVED)
			continue;
		if (points & BIT(tap->role.point)) {
			WRITE_ONCE(tap->number, COZ_TAP_REMOVED);
			removed = true;
		} else {
			left = true;
		}
	}
	if (!removed)
		return;
	if (!left)
		RCU_INIT_POINTER(*list, NULL);
	synchronize_rcu();
	if (!left)
		kfree(taps);
}
