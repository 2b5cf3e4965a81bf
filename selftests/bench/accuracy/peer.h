/* SPDX-License-Identifier: GPL-2.0 */
/* What Coz predicts for the hot line. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "subject.h"

/* Exits unless Coz and the build of the workloads for it lie beside this program. */
void peer_require(void);

/*
 * Profiles workload @name for at least @seconds in all, in one run for the baseline and one for
 * each of @speedups, all appended to @profile.
 */
void peer_record(const char *name, const struct speedups *speedups, double seconds,
		 const char *profile);

/* The gain for each of @speedups by Coz's own formula; NAN where @profile gives none. */
void peer_read(const char *profile, const struct speedups *speedups, struct estimate *gains);

#endif
