/* SPDX-License-Identifier: GPL-2.0 */
/* What every view says in the same words. Each char * is a new string, not yet safe to show. */
#ifndef VIEW_WORDS_H
#define VIEW_WORDS_H

#include "analysis/analysis.h"

#define WORDS_TOO_SOON "More time is needed: nothing shows a gain beyond the noise yet."

static inline const char *words_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Rounded as it will be printed, so that a tiny loss doesn't show as -0.0. */
double words_percent(double fraction);
char *words_time(double ns);

/* "time per visit", "mean latency"... */
const char *words_measure(enum measure measure);

/* A target's name, without the folders of a line. */
char *words_short_name(const struct target *target);

/* A function's name without its binary's; borrowed. */
const char *words_function(const struct target *function);

/* What a row's figures leave unsaid: its function, its time in the kernel, its other names. */
char *words_context(const struct attribution *code);

/* A row's share of the critical path, which may be NAN, and what its time is made of. */
char *words_row_time(const struct attribution *code, double critical_share, bool says_share);

/* As verdict_name(), but nobody optimises a wait. Not a new string. */
const char *words_verdict(const struct result *result);

/* Why it has that verdict, or "" if its interval says so plainly. Not a new string. */
const char *words_row_reason(const struct result *result);

/* Sentences on the kernel's part in the whole; none if that is slight. */
char **words_kernel(const struct kernel_use *kernel);

/* What to do about @ranking, one of analysis_ranking()'s: the first sentence is the answer. */
char **words_answer(const struct analysis *analysis, const GPtrArray *ranking);

#endif
