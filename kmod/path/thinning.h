/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Waits and visits can be too many to write down, so only some are, each with a weight that stands
 * for those that were not. All of this starts zeroed, and belongs to one CPU.
 *
 * Pure arithmetic: this also compiles in user space.
 */
#ifndef COZ_THINNING_H
#define COZ_THINNING_H

#include "clock/arithmetic.h"

#define COZ_MIN_WAIT_PERIOD_NS	(1U << 20)

/* Waits are sampled by their length, as CPU time is. The period grows while they are very many. */
struct coz_wait_thinning {
	s64 countdown_ns;
	u64 counted_from;
	u8 counted;
	u8 doublings;		/* of the period */
};

struct coz_visit_thinning {
	u64 written;
	u32 skipped;
	u32 stride;
};

u32 coz_thinning_weigh_wait(struct coz_wait_thinning *thinning, u64 length_ns, u64 now);

/* 0 if the wait is left out. Else it stands for the larger of its length and what this returns. */
static inline u32 coz_thin_wait(struct coz_wait_thinning *thinning, u64 length_ns, u64 now)
{
	if (length_ns >= COZ_MIN_WAIT_PERIOD_NS || (s64)length_ns > thinning->countdown_ns)
		return coz_thinning_weigh_wait(thinning, length_ns, now);
	thinning->countdown_ns -= length_ns;
	return 0;
}

/* 0 if the visit is left out, and else how many it stands for. */
u32 coz_thin_visit(struct coz_visit_thinning *thinning, u64 now);

#endif
