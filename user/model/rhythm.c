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
#define NEAR_PARTS		8
#define MAX_SAMPLE_GAP_NS	(20 * NS_PER_MS)
/* Until this much of the path is known, any throttle is taken to be on it. */
#define TELLING_PATH_NS		(500.0 * NS_PER_MS)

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

void rhythm_note_sample(struct rhythm *rhythm, uint64_t time)
{
	if (time <= rhythm->last_sample)
		return;
	rhythm->watched_ns += MIN(time - rhythm->last_sample, MAX_SAMPLE_GAP_NS);
	rhythm->last_sample = time;
}

static bool is_next_period(const struct rhythm *rhythm, uint8_t quota, uint64_t ended)
{
	uint64_t gap = ended - rhythm->quotas[quota].released;
	uint64_t period_ns = rhythm_quota_period_ns(rhythm, quota);

	return gap > period_ns / 2 && gap < period_ns * 3 / 2;
}

static void expect_more_throttles(struct rhythm *rhythm, uint8_t quota, bool is_repeated)
{
	uint64_t quiet_ns = MAX(QUIET_PERIODS * rhythm_quota_period_ns(rhythm, quota), MAX_PERIOD_NS);

	rhythm->throttled_until = rhythm->watched_ns + quiet_ns;
	if (is_repeated)
		rhythm->quotas[quota].critical_until = rhythm->throttled_until;
}

void rhythm_note_throttle(struct rhythm *rhythm, uint8_t quota, uint64_t ended, uint64_t length_ns)
{
	struct throttles *throttles = &rhythm->quotas[quota];

	if (rhythm->path_ns < TELLING_PATH_NS) {
		if (!rhythm_is_throttled(rhythm))
			rhythm->quota = quota;
		expect_more_throttles(rhythm, quota, is_next_period(rhythm, quota, ended));
	}
	/* Each CPU tells of the same one. */
	if (length_ns < MIN_THROTTLE_NS || ended < throttles->released + MIN_THROTTLE_NS)
		return;
	if (ended - throttles->released <= MAX_PERIOD_NS)
		throttles->gaps[throttles->nr_gaps++ % RHYTHM_GAPS] = ended - throttles->released;
	throttles->released = ended;
	throttles->length_ns = length_ns;
}

void rhythm_note_path_throttle(struct rhythm *rhythm, uint8_t quota, bool is_repeated)
{
	rhythm->quota = quota;
	expect_more_throttles(rhythm, quota, is_repeated);
}

static unsigned int count_gaps_like(const struct throttles *throttles, uint64_t gap)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < MIN(throttles->nr_gaps, RHYTHM_GAPS); i++)
		count += throttles->gaps[i] >= gap && throttles->gaps[i] - gap <= gap / LIKE_PARTS;
	return count;
}

/* Whole milliseconds, as periods are: the least error would add up over a rest. */
static uint64_t mean_gap_near(const struct throttles *throttles, uint64_t gap)
{
	uint64_t sum = 0, count = 0;

	for (unsigned int i = 0; i < MIN(throttles->nr_gaps, RHYTHM_GAPS); i++) {
		if (throttles->gaps[i] + gap / NEAR_PARTS < gap ||
		    throttles->gaps[i] > gap + gap / NEAR_PARTS)
			continue;
		sum += throttles->gaps[i];
		count++;
	}
	return (sum / MAX(count, 1) + NS_PER_MS / 2) / NS_PER_MS * NS_PER_MS;
}

/* The shortest gap that recurs: not every period need be throttled, and one may be so twice. */
uint64_t rhythm_quota_period_ns(const struct rhythm *rhythm, uint8_t quota)
{
	const struct throttles *throttles = &rhythm->quotas[quota];
	uint64_t period_ns = UINT64_MAX;

	for (unsigned int i = 0; i < MIN(throttles->nr_gaps, RHYTHM_GAPS); i++)
		if (count_gaps_like(throttles, throttles->gaps[i]) >= MIN_RECURRENCES)
			period_ns = MIN(period_ns, throttles->gaps[i]);
	return period_ns == UINT64_MAX ? DEFAULT_PERIOD_NS : mean_gap_near(throttles, period_ns);
}

bool rhythm_is_throttled(const struct rhythm *rhythm)
{
	return rhythm->watched_ns < rhythm->throttled_until;
}

uint64_t rhythm_critical_quotas(const struct rhythm *rhythm)
{
	uint64_t mask = 0;

	for (uint8_t quota = COZ_QUOTA_UNNAMED; quota < COZ_MAX_QUOTAS; quota++)
		if (rhythm->watched_ns < rhythm->quotas[quota].critical_until)
			mask |= 1ULL << quota;
	return mask;
}
