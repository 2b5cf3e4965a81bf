/* SPDX-License-Identifier: GPL-2.0 */
/* The stalls that a window has to span: long waits on the critical path, and a quota's periods. */
#ifndef MODEL_RHYTHM_H
#define MODEL_RHYTHM_H

#include <stdint.h>

#include "model/wait.h"

#define RHYTHM_GAPS	8
#define RHYTHM_OCTAVES	40

struct throttles {
	uint64_t released;		/* when one last ended with its period */
	uint64_t length_ns;		/* of that one */
	uint64_t gaps[RHYTHM_GAPS];	/* between the last releases */
	unsigned int nr_gaps;
	uint64_t critical_until;	/* in watched time: it holds up the path period after period */
};

/* Starts zeroed. */
struct rhythm {
	double path_ns;			/* these three fade with age */
	double busy_ns;
	double wait_ns[RHYTHM_OCTAVES];	/* of that, by the waits' lengths */

	struct throttles quotas[COZ_MAX_QUOTAS];
	uint8_t quota;			/* the one that windows are fitted to */
	uint64_t throttled_until;	/* in watched time */

	uint64_t watched_ns;		/* leaves out rests, in which no throttle can be seen */
	uint64_t last_sample;
};

/* The path had @ns more: on a CPU, or in a @wait that was @length_ns long. */
void rhythm_note_path(struct rhythm *rhythm, double ns, enum coz_wait wait, uint64_t length_ns);

/* These two in order of time. */
void rhythm_note_sample(struct rhythm *rhythm, uint64_t time);
void rhythm_note_throttle(struct rhythm *rhythm, uint8_t quota, uint64_t ended, uint64_t length_ns);

/* One of those is on the path. @is_repeated: so was one by that quota in the period before. */
void rhythm_note_path_throttle(struct rhythm *rhythm, uint8_t quota, bool is_repeated);

/* About the longest of the waits that matter to the path, or 0. */
uint64_t rhythm_long_wait_ns(const struct rhythm *rhythm);

/* Whether there is a path, and it is nearly all on a CPU or queued for one. */
bool rhythm_is_busy(const struct rhythm *rhythm);

/* The usual one, until throttles have shown another. */
uint64_t rhythm_quota_period_ns(const struct rhythm *rhythm, uint8_t quota);

/* Whether the path, or with no path any member, has been throttled within the last few periods. */
bool rhythm_is_throttled(const struct rhythm *rhythm);

/* A mask of the quotas that have lately done so in one period after another. */
uint64_t rhythm_critical_quotas(const struct rhythm *rhythm);

#endif
