/* SPDX-License-Identifier: GPL-2.0 */
/* Says who is in a session, in a few lines however many they are. */
#ifndef MEMBERS_ROSTER_H
#define MEMBERS_ROSTER_H

#include <glib.h>

/* A new string that describes @pids, an array of pid_t. */
char *roster_describe(const GArray *pids);

#endif
