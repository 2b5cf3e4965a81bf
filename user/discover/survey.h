/* SPDX-License-Identifier: GPL-2.0 */
/* Watches running processes for a few seconds, to find what would make a good progress point. */
#ifndef DISCOVER_SURVEY_H
#define DISCOVER_SURVEY_H

#include <sys/types.h>

#include "discover/survey_rank.h"

/*
 * A new array of struct point_candidate, the fittest first. It is never empty: ERROR_NOT_FOUND says why
 * there are none. Setting and removing probes takes some time on top of @length_ns.
 */
GPtrArray *survey_run(const pid_t *pids, size_t nr_pids, uint64_t length_ns, GError **err);

#endif
