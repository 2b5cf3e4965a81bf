/* SPDX-License-Identifier: GPL-2.0 */
/* What a probe does to its point. */
#ifndef COZ_PROBE_ACTION_H
#define COZ_PROBE_ACTION_H

#include <coz_abi.h>

struct coz_probe_action {
	u8 point;
	u8 edge;	/* COZ_PROBE_BEGIN, COZ_PROBE_END or 0 */
	u8 slot;	/* of the point's latency, if there is an edge */
	u8 call;	/* COZ_PROBE_CALL, perhaps with COZ_PROBE_GO, or 0 */
};

static inline bool coz_same_action(struct coz_probe_action a, struct coz_probe_action b)
{
	return a.point == b.point && a.edge == b.edge;
}

#endif
