/* SPDX-License-Identifier: GPL-2.0 */
/* The state of a profile that is being read, and the checked values of its records. */
#ifndef PROFILE_FIELDS_H
#define PROFILE_FIELDS_H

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

/* Sets the error, with the file and the line, and returns false. */
bool damaged(struct reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool field_count(struct reader *reader, const json_t *record, const char *key, uint64_t *count);

/* An absent or null key counts 0. */
bool field_optional_count(struct reader *reader, const json_t *record, const char *key,
			  uint64_t *count);

const char *field_text(struct reader *reader, const json_t *record, const char *key);

bool field_to_target(struct reader *reader, const json_t *object, const char *key,
		     uint32_t *number);

bool field_target(struct reader *reader, const json_t *record, const char *key,
		  uint32_t *number);

bool field_to_point(struct reader *reader, const char *name, uint32_t *number);

/* An absent key gives NULL, which has no elements. */
bool field_optional_array(struct reader *reader, const json_t *record, const char *key,
			  const json_t **array);

#endif
