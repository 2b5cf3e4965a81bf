/* SPDX-License-Identifier: GPL-2.0 */
/* From a target's trials to its gain, slope and curve. docs/report.md gives the method. */
#ifndef ANALYSIS_GAIN_H
#define ANALYSIS_GAIN_H

#include "analysis/result.h"
#include "analysis/trials.h"

/*
 * Fills in what the trials of @line, which are all of one target's, say; false if that is nothing.
 * An @interim result has no curve, and its interval leaves out what more trials would not shrink.
 */
bool gain_measure(const struct trials *trials, struct index_span line, const struct noise *pool,
		  bool interim, struct result *result);

#endif
