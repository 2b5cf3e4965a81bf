// SPDX-License-Identifier: GPL-2.0
#include "plan/displacement.h"

#define MEMORY_WINDOWS	20.0
#define RARE_SHARE	0.25

/* Of the window's length, of the time sampled, and of the machine. */
#define QUEUED_SHARE	0.01
#define SPINNING_SHARE	0.1
#define FULL_SHARE	0.85

bool displacement_spoils(struct displacement *displacement, const struct coz_result *result,
			 size_t nr_cpus)
{
	const struct coz_tally *tally = &result->tally;
	double real_ns = (double)result->real_ns, kept = 1 - 1 / MEMORY_WINDOWS;
	bool is_rare = displacement->queued_windows < RARE_SHARE * displacement->windows;
	bool queued = (double)tally->queued_ns > QUEUED_SHARE * real_ns;

	displacement->windows = displacement->windows * kept + 1;
	displacement->queued_windows = displacement->queued_windows * kept + queued;
	return queued && is_rare &&
	       (double)tally->spinning_ns > SPINNING_SHARE * (double)tally->sampled_ns &&
	       (double)(tally->sampled_ns + tally->paused_ns) > FULL_SHARE * (double)nr_cpus * real_ns;
}
