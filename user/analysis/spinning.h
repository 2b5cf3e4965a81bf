/* SPDX-License-Identifier: GPL-2.0 */
/* How much of a profile's CPU time went on spinning, and where. */
#ifndef ANALYSIS_SPINNING_H
#define ANALYSIS_SPINNING_H

#include "analysis/path_sites.h"

struct spin_site {
	struct path_site site;
	double share;	/* of all the CPU time, like the next */
};

struct spinning {
	double share;
	GArray *sites;	/* struct spin_site, the largest first; for g_array_unref() */
};

struct spinning spinning_find(const struct profile *profile, const struct attributions *all);

/* Such a @code of a site stands for all the code of its binary that has no name. Takes NULL. */
bool spinning_is_nameless(const struct target *code);

#endif
