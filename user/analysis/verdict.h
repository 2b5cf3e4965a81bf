/* SPDX-License-Identifier: GPL-2.0 */
/* What each result amounts to, given how many were looked at. docs/report.md gives the rules. */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

#include "analysis/result.h"

/* Sets the verdict, the sure slope, the gain and the plateau of each struct result. */
void verdicts_reach(GArray *results);

const char *verdict_name(enum verdict verdict);

#endif
