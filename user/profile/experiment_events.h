/* SPDX-License-Identifier: GPL-2.0 */
/* The records of one experiment, which joins the profile once all of them are read. */
#ifndef PROFILE_EXPERIMENT_EVENTS_H
#define PROFILE_EXPERIMENT_EVENTS_H

#include "profile/fields.h"

bool experiment_events_begin(struct reader *reader, const json_t *record);
bool experiment_events_throughput(struct reader *reader, const json_t *record);
bool experiment_events_latency(struct reader *reader, const json_t *record);
void experiment_events_finish(struct reader *reader);

#endif
