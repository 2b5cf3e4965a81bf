/* SPDX-License-Identifier: GPL-2.0 */
/* What a probe does to its point. */
#ifndef COZ_ROLE_H
#define COZ_ROLE_H

#include <coz_abi.h>

struct coz_role {
	u8 point;
	u8 edge;	/* COZ_PROBE_BEGIN, COZ_PROBE_END or 0 */
	u8 slot;	/* of the point's flight, if there is an edge */
};

static inline bool coz_same_role(struct coz_role a, struct coz_role b)
{
	return a.point == b.point && a.edge == b.edge;
}

#endif
