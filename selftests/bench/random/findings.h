/* SPDX-License-Identifier: GPL-2.0 */
/* What a report says of a random program. */
#ifndef BENCH_FINDINGS_H
#define BENCH_FINDINGS_H

#include "../accuracy/report.h"

/* In percent: where the curve is judged. */
#define CURVE_SPEEDUP 90

struct findings {
	struct reading reading;	/* of the hot line */
	double curve;		/* its gain at CURVE_SPEEDUP: 0 with no row, NAN with no such point */
	/* Both are false verdicts: every program is a closed loop. */
	bool rate_limited;
	const char *spin_wait;	/* code that works and is said to wait, or NULL */
};

struct findings findings_read(const json_t *report, const char *hot_line);

#endif
