/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the threads that a target already has. The hooks bring in those that come later. */
#ifndef COZ_TARGET_H
#define COZ_TARGET_H

#include <coz_abi.h>

struct coz_session;

int coz_target_add(struct coz_session *session, struct coz_target *target);

#endif
