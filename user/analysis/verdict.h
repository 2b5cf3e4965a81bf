/* SPDX-License-Identifier: GPL-2.0 */
/* What each result amounts to, given how many were looked at. docs/report.md gives the rules. */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

#include "analysis/result.h"

/* Sets the verdict, its reason, the sure gain and the plateau of each struct result. */
void verdicts_reach(GArray *results);

/* Once they are in order: takes back each gain in throughput that a rate limit may yet void. */
void verdicts_await_checks(GArray *results, const struct profile *profile);

/* The least that a gain can be, if it is the only result. */
double verdict_least_gain(const struct evidence *evidence);

const char *verdict_name(enum verdict verdict);
const char *verdict_reason(enum reason reason);

#endif
