/* SPDX-License-Identifier: GPL-2.0 */
/* Progress points, and the probes that visit them: uprobes, system calls, counters. */
#ifndef COZ_POINT_H
#define COZ_POINT_H

#include <coz_abi.h>

struct coz_session;

/* These three need the session's lock. */
int coz_point_add_probe(struct coz_session *session, const struct coz_probe *request);
int coz_point_clear(struct coz_session *session, u32 point);
void coz_points_remove(struct coz_session *session);

#endif
