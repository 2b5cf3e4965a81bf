/* SPDX-License-Identifier: GPL-2.0 */
/* What the records of coz.profile/v1 mean, and the order that they come in. For reader.c. */
#ifndef PROFILE_EVENTS_H
#define PROFILE_EVENTS_H

#include "profile/profile.h"
#include "profile/tree_reader.h"
#include "profile/verdicts.h"

/* Where in a run a record stands. These are bits, so that an event can allow several. */
enum stage {
	BEFORE_RUN = 1 << 0,
	STARTED = 1 << 1,
	IN_EXPERIMENT = 1 << 2,
	ENDED = 1 << 3,
};

struct reader {
	struct profile *profile;
	const char *name;
	size_t line_number;
	size_t run_line_number;
	enum stage stage;
	struct experiment experiment;	/* held back until all of its points are read */
	bool wrapped;			/* its duration has, so it is left out */
	size_t nr_wrapped;
	struct count visits[PROFILE_MAX_POINTS];
	size_t nr_visits;
	struct latency latencies[PROFILE_MAX_POINTS];
	size_t nr_latencies;
	struct run_verdicts verdicts;
	struct builds *builds;		/* of this run, if it is end-to-end */
	struct tree_reader *tree;
	json_int_t nr_pieces;		/* of this run's tree */
	bool lacks_pieces;
	uint32_t nr_paths;		/* of the tree, whose points are the profile's */
	GError **err;
};

bool events_read(struct reader *reader, const json_t *record);

/* A run's last line was cut off, and may have been one that counts visits. */
void events_note_cut(struct reader *reader, size_t line_number, bool may_count);
bool events_finish(struct reader *reader);

/* Sets the error, with the file and the line, and returns false. */
bool damaged(struct reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
