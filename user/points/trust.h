/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a latency point's figures can be believed, judged from its counts over the run. */
#ifndef POINTS_TRUST_H
#define POINTS_TRUST_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
struct trust {
	struct coz_request_counts now;
	struct coz_request_counts checkpoints[2];	/* the second at twice the ends or more */
	uint64_t paired_ends;		/* in windows, like the next */
	uint64_t unpaired_ends;
	struct coz_spans spans[COZ_LATENCY_OCTAVES];
	uint64_t kept[COZ_LATENCY_OCTAVES];	/* requests that were timed in experiments */
};

enum doubt {
	DOUBT_NONE,
	DOUBT_UNENDED,		/* ever more requests are in flight */
	DOUBT_UNBEGUN,		/* ever more ends have no begin */
	DOUBT_NEVER_DRAINED,	/* an unknown number has been in flight since the attach */
	DOUBT_LONG_MISSED,	/* much of the time is in requests that experiments hardly saw */
	DOUBT_ONE_MISSED,	/* in a single one, which may have been an accident */
};

/* After each window, and again if it goes into the profile. */
void trust_note_window(struct trust *trust, const struct coz_latency *figures, bool paired);
void trust_note_kept(struct trust *trust, const struct coz_latency *figures);

/* Only drift, which more time would not mend. */
enum doubt trust_so_far(const struct trust *trust);

/* *@longest is set to the requests that were missed, if any. */
enum doubt trust_at_end(const struct trust *trust, struct coz_spans *longest);

#endif
