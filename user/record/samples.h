/* SPDX-License-Identifier: GPL-2.0 */
/* Charges each sample to its innermost line in scope, for the scheduler and for the profile. */
#ifndef RECORD_SAMPLES_H
#define RECORD_SAMPLES_H

#include "objects/object_sync.h"
#include "plan/scheduler.h"
#include "profile/writer.h"

struct sample_totals {
	uint64_t read;
	uint64_t cut;		/* of those, COZ_SAMPLE_CUT */
	uint64_t in_scope;
	uint64_t unreached;	/* stacks with no frame in scope */
	uint64_t unnamed;	/* those, instead, if a frame's file was gone before we could read it */
};

struct samples;

struct samples *samples_new(struct device *device, struct symbolizer *symbolizer,
			    struct object_sync *sync, struct scheduler *scheduler);
void samples_free(struct samples *samples);

/* Samples from before @time are not of the members' own work. */
void samples_count_from(struct samples *samples, uint64_t time);

bool samples_drain(struct samples *samples, GError **err);

/* Empties the rings without counting, only to get ready for the libraries that are in use. */
bool samples_rehearse(struct samples *samples, GError **err);

/* Counts @count samples of @line for the profile. */
void samples_add(struct samples *samples, const struct target *line, uint64_t count);

/* Moves @line's count out of memory, so that it may be freed. False if that can't be done. */
bool samples_set_aside(struct samples *samples, const struct target *line);

struct sample_totals samples_totals(const struct samples *samples);

/* Writes @ending, with all that it has to say of the samples filled in. */
bool samples_write_ending(const struct samples *samples, struct profile_writer *writer,
			  struct profile_ending ending, GError **err);

#endif
