// SPDX-License-Identifier: GPL-2.0
#include "plan/meetings.h"

#include <glib.h>

#include "base/clock.h"

#define MEMORY_NS		(2.0 * NS_PER_SECOND)

/* Less spinning than this share of the time can't move a gain by much more. */
#define SPINNING_SHARE		0.005

/* Threads that can't be held seem to gain an eighth of their time. This much of it is no harm. */
#define UNPAUSABLE_SHARE	0.02

/* Threads that wake one another more often than they are sampled would pause at the wrong moments. */
#define FINE_GAP_NS		(1.0 * NS_PER_MS)

/* If they run side by side, each wake stands for other meetings that needed no sleep. */
#define SIDE_BY_SIDE_CPUS	1.1
#define HAND_OVER_GAP_NS	(10.0 * NS_PER_MS)

/* Pauses make meetings rarer. That must not end the lockstep, or baselines would be of both kinds. */
#define HYSTERESIS		3.0

/* With visits this close, a window's error is that of its samples. */
#define FINE_VISIT_NS		(500.0 * NS_PER_US)

static bool do_spin(const struct meetings *meetings)
{
	return meetings->spinning_ns > SPINNING_SHARE * meetings->ns / (meetings->spin ? HYSTERESIS : 1);
}

static bool is_needed(const struct meetings *meetings)
{
	double ns = meetings->ns / (meetings->need_lockstep ? HYSTERESIS : 1);

	if (meetings->spin || meetings->hand_overs * FINE_GAP_NS > ns)
		return true;
	/* One that wakes in debt takes the CPU too soon, and the other loses that time. */
	if (meetings->preemptions * HAND_OVER_GAP_NS > ns)
		return true;
	return meetings->running_ns > SIDE_BY_SIDE_CPUS * ns &&
	       (meetings->has_poller || meetings->hand_overs * HAND_OVER_GAP_NS > ns);
}

static bool is_favoured(const struct meetings *meetings)
{
	return meetings->visits * FINE_VISIT_NS >
	       meetings->ns / (meetings->favour_lockstep ? HYSTERESIS : 1);
}

static void fade_and_add(double *sum, double kept, uint64_t added)
{
	*sum = *sum * kept + (double)added;
}

static uint64_t most_visits(const struct coz_tally *before, const struct coz_tally *after)
{
	uint64_t most = 0;

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		most = MAX(most, after->visits[i] - before->visits[i]);
	return most;
}

void meetings_observe(struct meetings *meetings, const struct coz_tally *before,
		      const struct coz_tally *after, uint64_t elapsed_ns)
{
	double kept = MEMORY_NS / (MEMORY_NS + (double)elapsed_ns);
	bool can_hold;

	/* The session rests, or the program does. */
	if (after->samples == before->samples && after->hand_overs == before->hand_overs)
		return;
	fade_and_add(&meetings->ns, kept, elapsed_ns);
	fade_and_add(&meetings->running_ns, kept, after->sampled_ns - before->sampled_ns);
	fade_and_add(&meetings->spinning_ns, kept, after->spinning_ns - before->spinning_ns);
	fade_and_add(&meetings->unpausable_ns, kept, after->unpausable_ns - before->unpausable_ns);
	fade_and_add(&meetings->hand_overs, kept, after->hand_overs - before->hand_overs);
	fade_and_add(&meetings->preemptions, kept, after->preemptions - before->preemptions);
	fade_and_add(&meetings->visits, kept, most_visits(before, after));
	can_hold = meetings->unpausable_ns <= UNPAUSABLE_SHARE * meetings->ns;
	meetings->spin = do_spin(meetings);
	meetings->need_lockstep = can_hold && is_needed(meetings);
	meetings->favour_lockstep = can_hold && is_favoured(meetings);
}

bool meetings_matter(const struct meetings *meetings, const struct rhythm *rhythm)
{
	return meetings->spin || meetings->has_poller ||
	       !(rhythm_is_throttled(rhythm) || rhythm_critical_quotas(rhythm));
}
