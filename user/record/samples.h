/* SPDX-License-Identifier: GPL-2.0 */
/* Charges each sample to its innermost line in scope, for the planner and for the profile. */
#ifndef RECORD_SAMPLES_H
#define RECORD_SAMPLES_H

#include "record/session.h"

void samples_init(struct samples *samples);
void samples_clear(struct samples *samples);

bool samples_drain(struct session *session, GError **err);

/* Empties the rings without counting, only to get ready for the libraries that are in use. */
bool samples_rehearse(struct session *session, GError **err);

/* Moves @line's count out of memory, so that it may be freed. False if that can't be done. */
bool samples_set_aside(struct samples *samples, const struct target *line);

/* A new array of struct profile_sample: all but those that were set aside. */
GArray *samples_by_line(const struct samples *samples);

#endif
