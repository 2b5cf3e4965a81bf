/* SPDX-License-Identifier: GPL-2.0 */
/* What every view says in the same words. Each char * is a new string, not yet safe to show. */
#ifndef VIEW_WORDS_H
#define VIEW_WORDS_H

#include "analysis/analysis.h"

static inline const char *words_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Rounded as it will be printed, so that a tiny loss doesn't show as -0.0. */
double words_percent(double fraction);
char *words_time(double ns);

/* "time per visit", "mean latency"... */
const char *words_measure(enum measure measure);

/* A line's name without its folders. */
char *words_short_name(const struct target *target);

/* What to do about @ranking, one of analysis_ranking()'s: the first sentence is the answer. */
char **words_answer(const struct analysis *analysis, const GPtrArray *ranking);

#endif
