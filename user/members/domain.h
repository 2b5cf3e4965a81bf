/* SPDX-License-Identifier: GPL-2.0 */
/* Turns --cgroup, --all, --comm and --exclude into the module's rule for who is a member. */
#ifndef MEMBERS_DOMAIN_H
#define MEMBERS_DOMAIN_H

#include "kernel/device.h"
#include "record/settings.h"

bool domain_set(struct device *device, const struct settings *settings, GError **err);

#endif
