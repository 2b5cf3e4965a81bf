/* SPDX-License-Identifier: GPL-2.0 */
/* How a session came out: the result that the module keeps for those who wait. */
#ifndef RECORD_OUTCOME_H
#define RECORD_OUTCOME_H

#include "kernel/device.h"

/* @output is as in the settings. @error is NULL after a success. */
void outcome_publish(struct device *device, const char *output, uint64_t experiments,
		     uint64_t elapsed_ns, const GError *error);

#endif
