/* SPDX-License-Identifier: GPL-2.0 */
/* Says what is wrong with a recording, and what to do about it. */
#ifndef RECORD_DIAGNOSIS_H
#define RECORD_DIAGNOSIS_H

#include "points/points.h"
#include "record/samples.h"
#include "record/settings.h"

/* A recording as it stands. */
struct symptoms {
	uint64_t elapsed_ns;
	const struct coz_status *status;
	const struct points *points;
	struct sample_totals samples;
	struct scheduler_state plan;
	unsigned int runs;	/* that a repeater has begun */
	bool members_exited;
	bool is_launched;
	bool awaits_program;	/* a point is in a file that no member had mapped */
	bool is_starting;
};

/* Those of the busiest point. */
uint64_t diagnosis_most_visits(const struct symptoms *run);

struct diagnosis;

struct diagnosis *diagnosis_new(const struct settings *settings, struct messages *messages);
void diagnosis_free(struct diagnosis *diagnosis);

/* Passes on what could not be read of each object, and has not been said yet. */
void diagnosis_relay_notices(struct diagnosis *diagnosis, struct object_sync *sync);

/* Some seconds in: warns of trouble, and fails if a run with no end has started but had no visit. */
bool diagnosis_watch(struct diagnosis *diagnosis, const struct symptoms *run, GError **err);

/* Sets *@err to the reason that nothing worth keeping was written. Returns false. */
bool diagnosis_explain_empty(const struct settings *settings, const struct symptoms *run,
			     GError **err);

/* At the end: warns of whatever makes the profile less than complete. */
void diagnosis_review(struct diagnosis *diagnosis, const struct symptoms *run);

#endif
