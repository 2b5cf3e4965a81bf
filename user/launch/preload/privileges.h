/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LAUNCH_PRELOAD_PRIVILEGES_H
#define LAUNCH_PRELOAD_PRIVILEGES_H

#include <stdbool.h>

void privileges_remember(void);

/*
 * Whether the thread has those that the program began with. If not, that it can open the library
 * doesn't show that the next program can: some losses take effect only at an exec.
 */
bool privileges_are_unchanged(void);

#endif
