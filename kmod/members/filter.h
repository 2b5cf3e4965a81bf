/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes a domain's filters let through. */
#ifndef COZ_FILTER_H
#define COZ_FILTER_H

#include <coz_abi.h>

struct pid;
struct pid_namespace;

struct coz_filters {
	u32 count;
	struct coz_filter list[COZ_MAX_FILTERS];
	struct pid *pids[COZ_MAX_FILTERS];	/* referenced, so a reused number doesn't match */
};

/* Fills @filters, which are zeroed. Whatever it returns, end with coz_filters_put(). */
int coz_filters_get(struct coz_filters *filters, const struct coz_domain *request,
		    struct pid_namespace *pid_ns);
void coz_filters_put(struct coz_filters *filters);

#define COZ_WILDCARDS "*%"

bool coz_name_matches(const char *pattern, const char *name);
bool coz_filters_pass(const struct coz_filters *filters, const struct pid *process,
		      const char *name);

#endif
