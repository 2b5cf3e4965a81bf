/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a session with all its parts, and takes it apart. */
#ifndef COZ_OPEN_H
#define COZ_OPEN_H

struct coz_session;

struct coz_session *coz_session_open(void);
void coz_session_close(struct coz_session *session);

#endif
