/* SPDX-License-Identifier: GPL-2.0 */
/* What the records of coz.profile/v1 mean, and the order that they come in. For reader.c. */
#ifndef PROFILE_EVENTS_H
#define PROFILE_EVENTS_H

#include "profile/fields.h"

bool events_read(struct reader *reader, const json_t *record);

/* A run's last line was cut off, and may have been one that counts visits. */
void events_note_cut(struct reader *reader, size_t line_number, bool may_count);
bool events_finish(struct reader *reader);

#endif
