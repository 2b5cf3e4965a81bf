/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the module which of a latency point's ends may be the edges of the next window. */
#ifndef KERNEL_EDGE_RULE_H
#define KERNEL_EDGE_RULE_H

#include "kernel/device.h"

/* It holds until device_latency() is next called for @point. */
bool edge_rule_set(struct device *device, uint32_t point, struct coz_edge_rule rule, GError **err);

#endif
