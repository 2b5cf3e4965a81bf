/* SPDX-License-Identifier: GPL-2.0 */
/* Turns --cgroup, --all, --comm and --exclude into the module's rule for who is a member. */
#ifndef MEMBERS_DOMAIN_H
#define MEMBERS_DOMAIN_H

#include "kernel/device.h"

/* Lists end with NULL, and may be NULL. */
struct domain {
	const char *cgroup;	/* NULL for the whole machine */
	char **comms;
	char **excludes;	/* each a pattern or a pid */
};

bool domain_set(struct device *device, const struct domain *domain, GError **err);

#endif
