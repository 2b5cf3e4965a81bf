/* SPDX-License-Identifier: GPL-2.0 */
/* The module sees that a member is throttled, but not by which cgroup's quota. This tells it. */
#ifndef MEMBERS_QUOTAS_H
#define MEMBERS_QUOTAS_H

#include "kernel/device.h"

struct quotas;

/* Borrows @device. */
struct quotas *quotas_new(struct device *device);
void quotas_free(struct quotas *quotas);

void quotas_note_sample(struct quotas *quotas, const struct coz_sample *sample);

/* Names the quotas behind the throttles that have been noted. */
bool quotas_name(struct quotas *quotas, uint64_t now, GError **err);

#endif
