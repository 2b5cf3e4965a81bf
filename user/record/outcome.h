/* SPDX-License-Identifier: GPL-2.0 */
/* How a session came out: its files, and the result that the module keeps for those who wait. */
#ifndef RECORD_OUTCOME_H
#define RECORD_OUTCOME_H

#include "record/session.h"

/* Closes the profile and the trace. Their faults are added to *@first, which may be set already. */
void outcome_close_outputs(struct session *session, GError **first);

/* @error is NULL after a success. */
void outcome_publish(const struct session *session, const GError *error);

#endif
