/* SPDX-License-Identifier: GPL-2.0 */
/* The records that close a run in the profile. */
#ifndef RECORD_RUN_ENDING_H
#define RECORD_RUN_ENDING_H

#include "record/caveats.h"
#include "record/diagnosis.h"

/* What they are made from. */
struct run_ending {
	const struct symptoms *run;
	struct object_sync *sync;
	struct messages *messages;
	struct caveats *caveats;
	struct samples *samples;
	enum profile_terminal terminal;
};

bool run_ending_write(const struct run_ending *from, struct profile_writer *writer, GError **err);

#endif
