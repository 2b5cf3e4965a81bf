/* SPDX-License-Identifier: GPL-2.0 */
/* Whether this machine, and this user, can profile. Nothing is changed, and no session opened. */
#ifndef CHECKUP_MACHINE_H
#define CHECKUP_MACHINE_H

#include "checkup/findings.h"

void checkup_machine(GArray *findings);

#endif
