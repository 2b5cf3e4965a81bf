/* SPDX-License-Identifier: GPL-2.0 */
/* Gains straight from the records of one line's experiments, with no report in between. */
#ifndef BENCH_RAW_H
#define BENCH_RAW_H

#include "subject.h"

/* The gain at each of @speedups, from a profile in Coz's text format; NAN where it gives none. */
void raw_gains(const char *text, const struct speedups *speedups, struct estimate *gains);

#endif
