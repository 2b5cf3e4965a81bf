/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the samples and their critical paths in a call tree, for the scheduler and for the profile. */
#ifndef RECORD_SAMPLES_H
#define RECORD_SAMPLES_H

#include "objects/object_sync.h"
#include "plan/scheduler.h"
#include "points/points.h"
#include "profile/writer.h"

struct sample_totals {
	uint64_t read;
	uint64_t cut;		/* of those, COZ_SAMPLE_CUT */
	uint64_t early;		/* not read, but lost: in generated code that had no place yet */
	uint64_t in_scope;
	uint64_t unreached;	/* stacks with no frame in scope */
	uint64_t unnamed;	/* those, instead, if a frame's file was gone before we could read it */
	uint64_t trimmed;	/* stacks for which the tree had no room */
};

struct samples;

/* All are borrowed. */
struct samples_parts {
	struct device *device;
	struct symbolizer *symbolizer;
	struct kernel_symbols *kernel;
	struct object_sync *sync;
	struct scheduler *scheduler;
	struct points *points;
	bool end_to_end;
};

struct samples *samples_new(const struct samples_parts *parts);
void samples_free(struct samples *samples);

/* Samples from before @time are not of the members' own work. */
void samples_count_from(struct samples *samples, uint64_t time);

bool samples_drain(struct samples *samples, GError **err);

/* Empties the rings without counting, only to get ready for the libraries that are in use. */
bool samples_rehearse(struct samples *samples, GError **err);

void samples_forget_object(struct samples *samples, uint32_t id);

/*
 * The spin loops that samples have been in: at most COZ_MAX_RANGES of struct coz_range, ascending and
 * disjoint. It lasts until the next call.
 */
const GArray *samples_spin_ranges(const struct samples *samples);

/* Writes @experiment with the new stacks. */
bool samples_write_experiment(struct samples *samples, struct profile_writer *writer,
			      struct profile_experiment experiment, GError **err);

/* Writes them alone, in a run that has no experiments. */
bool samples_write_tree(struct samples *samples, struct profile_writer *writer, GError **err);

struct sample_totals samples_totals(const struct samples *samples);

/* Writes @ending, with all that it has to say of the samples filled in. */
bool samples_write_ending(const struct samples *samples, struct profile_writer *writer,
			  struct profile_ending ending, GError **err);

/* Spreads the cost of the next record over the ticks before it. */
void samples_prepare_writing(const struct samples *samples, struct profile_writer *writer);

#endif
