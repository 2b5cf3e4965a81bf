/* SPDX-License-Identifier: GPL-2.0 */
/* The candidates that need no samples to be found: marks, USDT probes and system calls. */
#ifndef DISCOVER_SURVEY_SEARCH_H
#define DISCOVER_SURVEY_SEARCH_H

#include "discover/survey_rank.h"
#include "symbols/symbolizer.h"

/* Each appends its candidates, with their probes. */
void survey_list_syscalls(GPtrArray *candidates);
void survey_search(struct symbolizer *symbolizer, GPtrArray *candidates);

#endif
