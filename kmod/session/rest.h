/* SPDX-License-Identifier: GPL-2.0 */
/* A session at rest keeps its members and its points, but neither samples nor probes them. */
#ifndef COZ_REST_H
#define COZ_REST_H

#include <coz_abi.h>

struct coz_session;

/* A session starts awake, and stays so until coz_rest_request(). */
int coz_rest_init(struct coz_session *session);
void coz_rest_exit(struct coz_session *session);

/* These two need the session's lock. */
int coz_rest_request(struct coz_session *session, const struct coz_rest *request);
int coz_rest_add_probe(struct coz_session *session, const struct coz_probe *request);

#endif
