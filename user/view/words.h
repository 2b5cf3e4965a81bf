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

/* A target's name, without the folders of a line. */
char *words_short_name(const struct target *target);

/* A function's name without its binary's; borrowed. */
const char *words_function(const struct target *function);

/* What a row's figures leave unsaid: its function, its time in the kernel, its other names. */
char *words_context(const struct attribution *code);

/* Sentences on the kernel's part in the whole; none if that is slight. */
char **words_kernel(const struct kernel_use *kernel);

/* What to do about @ranking, one of analysis_ranking()'s: the first sentence is the answer. */
char **words_answer(const struct analysis *analysis, const GPtrArray *ranking);

#endif
