/* SPDX-License-Identifier: GPL-2.0 */
/* The result that the module keeps for those who wait for a session. */
#ifndef RECORD_OUTCOME_H
#define RECORD_OUTCOME_H

#include "record/session.h"

/* @error is NULL after a success. */
void outcome_publish(const struct session *session, const GError *error);

#endif
