// SPDX-License-Identifier: GPL-2.0
#include "path/thinning.h"

/* The period is reviewed after this many samples, and keeps them 0.5 to 2 ms apart. */
#define REVIEW_SAMPLES		64
#define MIN_GAP_NS		500000ULL
#define MAX_GAP_NS		(4 * MIN_GAP_NS)
#define MAX_DOUBLINGS		9

/* So that a lull after a burst has its visits written. */
#define MAX_SILENCE_NS		(4 * MAX_GAP_NS)

static void review_period(struct coz_wait_thinning *thinning, u64 now)
{
	u64 gap_ns = (now - thinning->counted_from) / REVIEW_SAMPLES;
	u8 doublings = thinning->doublings;

	if (++thinning->counted < REVIEW_SAMPLES && gap_ns <= MAX_GAP_NS)
		return;
	if (gap_ns < MIN_GAP_NS && doublings < MAX_DOUBLINGS) {
		thinning->doublings++;
		thinning->countdown_ns *= 2;
	} else if (gap_ns > MAX_GAP_NS && doublings) {
		thinning->doublings--;
		thinning->countdown_ns /= 2;
	}
	thinning->counted = 0;
	thinning->counted_from = now;
}

u32 coz_thinning_weigh_wait(struct coz_wait_thinning *thinning, u64 length_ns, u64 now)
{
	u32 period_ns = COZ_MIN_WAIT_PERIOD_NS << thinning->doublings;
	u32 weight_ns = length_ns >= period_ns ? period_ns : 0;

	if (!weight_ns)
		thinning->countdown_ns -= length_ns;
	/* The gaps vary, or they could fall in step with the program. */
	for (; thinning->countdown_ns < 0; weight_ns += period_ns)
		thinning->countdown_ns += period_ns - period_ns / 8 +
					  hash_64(now, 8) * (period_ns / 1024);
	if (weight_ns)
		review_period(thinning, now);
	return weight_ns;
}

u32 coz_thin_visit(struct coz_visit_thinning *thinning, u64 now)
{
	u64 gap_ns = now - thinning->written;
	u32 visits = ++thinning->skipped;

	/* By count and not by time, which would favour the threads that visit seldom. */
	if (visits < thinning->stride && gap_ns < MAX_SILENCE_NS)
		return 0;
	if (gap_ns < MIN_GAP_NS)
		thinning->stride = 2 * visits + 1;
	else if (gap_ns > MAX_GAP_NS)
		thinning->stride = visits / 2;
	thinning->written = now;
	thinning->skipped = 0;
	return visits;
}
