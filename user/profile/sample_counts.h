/* SPDX-License-Identifier: GPL-2.0 */
/* The samples charged to each line or function, kept for the end of a run. */
#ifndef PROFILE_SAMPLE_COUNTS_H
#define PROFILE_SAMPLE_COUNTS_H

#include "profile/writer.h"

struct sample_counts;

struct sample_counts *sample_counts_new(void);
void sample_counts_free(struct sample_counts *counts);

/* A number for @target, good until the counts are set aside. */
uint32_t sample_counts_number(struct sample_counts *counts, const struct target *target);
const struct target *sample_counts_target(const struct sample_counts *counts, uint32_t number);
void sample_counts_add(struct sample_counts *counts, uint32_t number, uint64_t samples);

/* Moves them out of memory. False if there is no room, and then the numbers still hold. */
bool sample_counts_set_aside(struct sample_counts *counts);

/* Writes @ending with them. */
bool sample_counts_write(const struct sample_counts *counts, struct profile_writer *writer,
			 struct profile_ending ending, GError **err);

#endif
