/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our work between two windows takes a CPU. If spinning threads fill the machine, the one that it
 * displaces may stay on another's CPU for a while, and then every meeting waits for a time slice.
 */
#ifndef PLAN_DISPLACEMENT_H
#define PLAN_DISPLACEMENT_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. The counts fade. */
struct displacement {
	double windows;
	double queued_windows;
};

/* For each window in turn. Where threads often queue, that is the program's own doing. */
bool displacement_spoils(struct displacement *displacement, const struct coz_result *result,
			 size_t nr_cpus);

#endif
