/* SPDX-License-Identifier: GPL-2.0 */
/* What `cozctl points` prints: each struct point_candidate, and commands that use them on @pids. */
#ifndef VIEW_CANDIDATES_H
#define VIEW_CANDIDATES_H

#include <glib.h>
#include <stdio.h>
#include <sys/types.h>

void view_candidates(FILE *out, const GPtrArray *candidates, const pid_t *pids, size_t nr_pids);
void view_candidates_json(FILE *out, const GPtrArray *candidates, const pid_t *pids,
			  size_t nr_pids);

#endif
