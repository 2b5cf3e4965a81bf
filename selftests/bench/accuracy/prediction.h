/* SPDX-License-Identifier: GPL-2.0 */
/* What cozctl, run as a user runs it, predicts for the hot line. Every failure exits. */
#ifndef BENCH_PREDICTION_H
#define BENCH_PREDICTION_H

#include "subject.h"

/* Appends a run of @seconds to @profile, at each of @speedups and the baseline. */
void prediction_record(const struct subject *subject, const struct speedups *speedups,
		       double seconds, const char *profile);

/* The gain that the report of @profile gives for each of @speedups; NAN where it gives none. */
void prediction_read(const char *profile, const struct speedups *speedups, struct estimate *gains);

#endif
