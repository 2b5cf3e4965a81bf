/* SPDX-License-Identifier: GPL-2.0 */
/* A client owns the sessions that were begun through it. */
#ifndef LIBRARY_CLIENT_H
#define LIBRARY_CLIENT_H

#include <cozctl.h>

void client_adopt(struct cozctl_client *client, struct cozctl_session *session);
void client_disown(struct cozctl_client *client, struct cozctl_session *session);

#endif
