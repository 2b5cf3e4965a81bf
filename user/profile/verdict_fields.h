/* SPDX-License-Identifier: GPL-2.0 */
/* What a record says of rate limits, spin-waits and latencies that can't be trusted. */
#ifndef PROFILE_VERDICT_FIELDS_H
#define PROFILE_VERDICT_FIELDS_H

#include "profile/fields.h"

bool verdict_fields_read(struct reader *reader, const json_t *record);

#endif
