/* SPDX-License-Identifier: GPL-2.0 */
/* The PID operands of attach and points. */
#ifndef CLI_PIDS_H
#define CLI_PIDS_H

#include "base/error.h"

/* Appends @operands, a list ended by NULL, to the array of pid_t. A missing list is empty. */
bool pids_read(char **operands, GArray *pids, GError **err);

#endif
