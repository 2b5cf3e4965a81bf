/* SPDX-License-Identifier: GPL-2.0 */
/* Applies what a run found about its own gains, to that run alone. For the reader. */
#ifndef PROFILE_VERDICTS_H
#define PROFILE_VERDICTS_H

#include "profile/profile.h"

/* Those of the run that is being read. Starts zeroed. */
struct run_verdicts {
	bool checks_rates;
	struct point_set rate_limited;
	struct point_set not_rate_limited;
	struct point_set untrusted_latencies;
	struct point_set counted;	/* the points that its experiments have had so far */
	GHashTable *spin_waits;		/* from targets' numbers to places in the profile's, from 1 */
	uint32_t nr_new_spin_waits;
};

void run_verdicts_add_spin_wait(struct run_verdicts *verdicts, struct profile *profile,
				uint32_t target);

/* After each experiment, with its @visits. The spin-waits that came with it hold for the points so far. */
void run_verdicts_note_visits(struct run_verdicts *verdicts, struct profile *profile,
			      const struct count *visits, size_t nr_visits);

/* The profile's last run is complete. Clears @verdicts. */
void run_verdicts_apply(struct run_verdicts *verdicts, struct profile *profile);
void run_verdicts_clear(struct run_verdicts *verdicts);

/* Notes the targets that were a spin-wait in only some of the runs that tried them. */
void profile_note_mixed_spin_waits(struct profile *profile);

#endif
