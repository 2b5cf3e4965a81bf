/* SPDX-License-Identifier: GPL-2.0 */
/* What cozctl predicts for the hot line, from a run of @seconds. Every failure exits. */
#ifndef BENCH_PREDICTION_H
#define BENCH_PREDICTION_H

#include "report.h"
#include "subject.h"

/* The whole report of a run with no line named, and @flag unless it is NULL. */
json_t *prediction_report(const struct subject *subject, double seconds, const char *profile,
			  const char *flag);

/* What the report says after a run with default options, and no line named. */
struct reading prediction_unguided(const struct subject *subject, double seconds,
				   const char *profile);

/* The same with --fixed-line. */
struct reading prediction_fixed(const struct subject *subject, double seconds, const char *profile);

#endif
