// SPDX-License-Identifier: GPL-2.0
#include "model/rhythm.h"

#include <glib.h>

#include "base/clock.h"

#define MEMORY_NS		(20.0 * NS_PER_SECOND)
#define NOTABLE_SHARE		0.05

/* A shorter throttle may end in mid-period, when another CPU gives back time that it didn't use. */
#define MIN_THROTTLE_NS		(6 * NS_PER_MS)
#define DEFAULT_PERIOD_NS	(100 * NS_PER_MS)
#define MAX_PERIOD_NS		(NS_PER_SECOND + NS_PER_MS)
#define QUIET_PERIODS		8
#define MIN_RECURRENCES		3
#define LIKE_PARTS		32

void rhythm_note_path(struct rhythm *rhythm, double ns, enum coz_wait wait, uint64_t length_ns)
{
	rhythm->path_ns += ns;
	if (!wait || wait == COZ_WAIT_CPU)
		rhythm->busy_ns += ns;
	else if (wait_is_in_call(wait))
		rhythm->wait_ns[MIN(g_bit_storage(length_ns), RHYTHM_OCTAVES - 1)] += ns;
	if (rhythm->path_ns < MEMORY_NS)
		return;
	rhythm->path_ns /= 2;
	rhythm->busy_ns /= 2;
	for (int octave = 0; octave < RHYTHM_OCTAVES; octave++)
		rhythm->wait_ns[octave] /= 2;
}

uint64_t rhythm_long_wait_ns(const struct rhythm *rhythm)
{
	double longer_ns = 0;

	for (int octave = RHYTHM_OCTAVES - 1; octave > 0; octave--) {
		longer_ns += rhythm->wait_ns[octave];
		if (longer_ns > NOTABLE_SHARE * rhythm->path_ns)
			return 1ULL << octave;
	}
	return 0;
}

bool rhythm_is_busy(const struct rhythm *rhythm)
{
	return rhythm->busy_ns > (1 - NOTABLE_SHARE) * rhythm->path_ns;
}

void rhythm_note_throttle(struct rhythm *rhythm, uint64_t ended, uint64_t length_ns)
{
	rhythm->throttled = ended;
	/* Each CPU tells of the same one. */
	if (length_ns < MIN_THROTTLE_NS || ended < rhythm->released + MIN_THROTTLE_NS)
		return;
	if (ended - rhythm->released <= MAX_PERIOD_NS)
		rhythm->gaps[rhythm->nr_gaps++ % RHYTHM_GAPS] = ended - rhythm->released;
	rhythm->released = ended;
	rhythm->throttle_ns = length_ns;
}

static unsigned int count_gaps_like(const struct rhythm *rhythm, uint64_t gap)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < MIN(rhythm->nr_gaps, RHYTHM_GAPS); i++)
		count += rhythm->gaps[i] >= gap && rhythm->gaps[i] - gap <= gap / LIKE_PARTS;
	return count;
}

/* The shortest gap that recurs: not every period need be throttled, and one may be so twice. */
uint64_t rhythm_quota_period_ns(const struct rhythm *rhythm)
{
	uint64_t period_ns = UINT64_MAX;

	for (unsigned int i = 0; i < MIN(rhythm->nr_gaps, RHYTHM_GAPS); i++)
		if (count_gaps_like(rhythm, rhythm->gaps[i]) >= MIN_RECURRENCES)
			period_ns = MIN(period_ns, rhythm->gaps[i]);
	return period_ns == UINT64_MAX ? DEFAULT_PERIOD_NS : period_ns;
}

bool rhythm_is_throttled(const struct rhythm *rhythm, uint64_t now)
{
	return rhythm->throttled &&
	       now < rhythm->throttled + MAX(QUIET_PERIODS * rhythm_quota_period_ns(rhythm),
					     MAX_PERIOD_NS);
}
