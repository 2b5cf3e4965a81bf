/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Coz selects whichever line runs next, so a line's experiments fall in moments that may be slower
 * or faster than those around them. Its own baselines were drawn from the same moments. A stratum
 * is the experiments of one line in such a run, if enough of them are baselines.
 */
#ifndef ANALYSIS_STRATA_H
#define ANALYSIS_STRATA_H

#include "profile/profile.h"

struct strata {
	GPtrArray *groups;	/* each a GArray of experiments' indexes, as uint32_t, in order */
	bool *holds;		/* by experiment */
};

/* @runs holds struct run. */
void strata_init(struct strata *strata, const struct profile *profile, const GPtrArray *runs);
void strata_clear(struct strata *strata);

static inline bool strata_hold(const struct strata *strata, size_t experiment)
{
	return strata->holds[experiment];
}

#endif
