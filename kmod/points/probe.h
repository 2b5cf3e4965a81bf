/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on instructions, which are uprobes. All of these need the session's lock. */
#ifndef COZ_PROBE_H
#define COZ_PROBE_H

#include "points/probe_action.h"
#include "sample/object.h"

struct coz_session;

int coz_probe_add(struct coz_session *session, const struct coz_probe *request,
		  struct coz_probe_action action);

/* Puts the breakpoints into processes that have joined in mid-life. */
int coz_probes_reapply(struct coz_session *session);

/* Starts afresh the figures of each latency that has such probes. */
void coz_probes_reset_latencies(struct coz_session *session, u32 points);

bool coz_probes_use(struct coz_session *session, const struct coz_file *object);
void coz_probes_remove_from(struct coz_session *session, const struct coz_file *object);

/* Those of the mask @points. */
void coz_probes_remove(struct coz_session *session, u32 points);

#endif
