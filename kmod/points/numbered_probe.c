// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "points/numbered_probe.h"

int coz_numbered_probes_add(struct coz_numbered_probes __rcu **list, u32 number,
			    struct coz_probe_action action)
{
	struct coz_numbered_probes *old = rcu_dereference_protected(*list, true);
	u32 count = old ? old->count : 0;
	struct coz_numbered_probes *new;

	for (u32 i = 0; i < count; i++) {
		if (old->list[i].number == number && coz_same_action(old->list[i].action, action))
			return -EEXIST;
	}
	new = kzalloc(struct_size(new, list, count + 1), GFP_KERNEL);
	if (!new)
		return -ENOMEM;
	for (u32 i = 0; i < count; i++) {
		if (old->list[i].number != COZ_PROBE_REMOVED)
			new->list[new->count++] = old->list[i];
	}
	if (new->count == COZ_MAX_NUMBERED_PROBES) {
		kfree(new);
		return -ENOSPC;
	}
	new->list[new->count++] = (struct coz_numbered_probe){ .number = number, .action = action };
	rcu_assign_pointer(*list, new);
	if (old)
		kfree_rcu(old, rcu);
	return 0;
}

/* In place, so that closing a session needs no memory and the other probes miss nothing. */
void coz_numbered_probes_remove(struct coz_numbered_probes __rcu **list, u32 points)
{
	struct coz_numbered_probes *probes = rcu_dereference_protected(*list, true);
	bool removed = false, left = false;

	for (u32 i = 0; probes && i < probes->count; i++) {
		struct coz_numbered_probe *probe = &probes->list[i];

		if (probe->number == COZ_PROBE_REMOVED)
			continue;
		if (points & BIT(probe->action.point)) {
			WRITE_ONCE(probe->number, COZ_PROBE_REMOVED);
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
		kfree(probes);
}
