/* SPDX-License-Identifier: GPL-2.0 */
/* A session so far, gathered from its parts. */
#ifndef COZ_STATUS_H
#define COZ_STATUS_H

#include <coz_abi.h>

struct coz_session;

void coz_session_status(const struct coz_session *session, struct coz_status *status);

#endif
