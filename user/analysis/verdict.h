/* SPDX-License-Identifier: GPL-2.0 */
/* What each result amounts to, given how many were looked at. docs/report.md gives the rules. */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

#include "analysis/result.h"

/* A gain under the first is not worth the trouble, and one surely within the second is no effect. */
#define VERDICT_LEAST_GAIN	0.01
#define VERDICT_SLIGHT_GAIN	0.025

/* Sets the verdict, its reason, the sure gain and the plateau of each struct result. */
void verdicts_reach(GArray *results);

/* The least that a gain can be, with the errors of chance widened by that factor. */
double verdict_least_gain(const struct evidence *evidence, double widening);

const char *verdict_name(enum verdict verdict);

#endif
