/* SPDX-License-Identifier: GPL-2.0 */
/* Help for a user who has named no progress point. */
#ifndef CLI_POINTS_H
#define CLI_POINTS_H

#include <sys/types.h>

/* Does what `cozctl points` does, on standard error. */
void points_suggest(const pid_t *pids, size_t nr_pids);

#endif
