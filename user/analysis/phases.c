// SPDX-License-Identifier: GPL-2.0

#include "analysis/phases.h"

#include <math.h>

/* Standard deviations by which a target's samples must exceed their due to show a phase. */
#define EVIDENCE	3

/* And the factor, since the time between windows makes the due itself a little uncertain. */
#define EXCESS		1.1

/* Experiments with under this share of their due say nothing of a target. */
#define MISSED		0.25

/* A window with under this share of a target's usual samples shows that it had stopped running. */
#define LULL		0.5

/*
 * Code that was not tried for this share of a run, at its start or its end, may have been absent.
 */
#define GAP		0.25

/* Sums in which each experiment counts as it does for the slope: by the square of its speedup. */
struct weighed {
	double unpaused;
	double real;
	double samples;
	double waits;		/* part of those */
	double squares;		/* as @unpaused, with the weights squared */
};

/* Sums over a target's experiments in the run at hand. */
struct exposure {
	double unpaused;
	double real;
	double samples;
	double lowest_rate;	/* in any one window, at most */
	double first_start;
	double last_end;
	struct weighed weighed;
};

/* Sums over all runs. */
struct sightings {
	double seen;
	double due;		/* had it run at its mean rate over the whole run */
	double least_due;
	double most_due;
	double waits;		/* of those seen */
	double possible;	/* the same, had no pause ever held it up */
};

struct phases {
	const struct profile *profile;
	const uint32_t *groups;
	struct exposure *exposures;
	struct sightings *sightings;

	/* Of the run at hand. */
	double unpaused;
	double real;
	bool lacks_real_times;
};

struct phases *phases_new(const struct profile *profile, const uint32_t *groups)
{
	struct phases *phases = g_new0(struct phases, 1);

	phases->profile = profile;
	phases->groups = groups;
	phases->exposures = g_new0(struct exposure, profile->targets->len);
	phases->sightings = g_new0(struct sightings, profile->targets->len);
	return phases;
}

void phases_free(struct phases *phases)
{
	g_free(phases->exposures);
	g_free(phases->sightings);
	g_free(phases);
}

static double at_most(double samples)
{
	return samples + EVIDENCE * sqrt(samples + 1);
}

void phases_add_experiment(struct phases *phases, const struct experiment *experiment,
			   double unpaused_ns)
{
	struct exposure *exposure = &phases->exposures[phases->groups[experiment->target]];
	double real = (double)experiment->real_duration_ns;
	double samples = (double)experiment->selected_samples +
			 (double)experiment->waited_ns / CALL_TREE_WAIT_NS;
	double weight = pow((double)experiment->speedup / PROFILE_SPEEDUP_SCALE, 2);
	double rate = at_most(samples) / MAX(unpaused_ns, 1);

	if (exposure->real <= 0) {
		exposure->first_start = (double)experiment->start_ns;
		exposure->lowest_rate = rate;
	}
	exposure->last_end = (double)experiment->start_ns + real;
	exposure->lowest_rate = MIN(exposure->lowest_rate, rate);
	exposure->unpaused += unpaused_ns;
	exposure->real += real;
	exposure->samples += samples;
	exposure->weighed.unpaused += weight * unpaused_ns;
	exposure->weighed.squares += weight * weight * unpaused_ns;
	exposure->weighed.real += weight * real;
	exposure->weighed.samples += weight * samples;
	exposure->weighed.waits += weight * (double)experiment->waited_ns / CALL_TREE_WAIT_NS;
	phases->lacks_real_times |= real <= 0;
	phases->unpaused += unpaused_ns;
	phases->real += real;
}

/*
 * Without stacks a run counts only a target's own samples, while its experiments count its callees'
 * too. So a caller looks like a phase, and only the windows can tell which it is. They may show a
 * lull, or that it ran all along, or leave it open.
 */
static struct estimate rate_without_stacks(const struct exposure *exposure, const struct run *run,
					   double own_rate)
{
	double before = exposure->first_start / (double)run->duration_ns;
	double after = 1 - exposure->last_end / (double)run->duration_ns;
	double span = 1 - (before > GAP ? before : 0) - (after > GAP ? after : 0);
	double rate = exposure->samples / exposure->unpaused;

	if (exposure->lowest_rate < LULL * rate || own_rate >= rate)
		return (struct estimate){ own_rate, own_rate, own_rate };
	return (struct estimate){ MAX(own_rate, span * rate), span < 1 ? own_rate : rate, rate };
}

/* Scaled to as many samples as would be just as telling. */
static struct weighed weigh(const struct exposure *exposure, const struct run *run)
{
	struct weighed own = exposure->weighed;
	double scale = own.squares > 0 ? own.unpaused / own.squares : 0;

	/* Without stacks, baselines are part of the evidence on a caller. */
	if (!run->has_tree)
		return (struct weighed){ exposure->unpaused, exposure->real, exposure->samples, 0, 0 };
	return (struct weighed){ scale * own.unpaused, scale * own.real, scale * own.samples,
				 scale * own.waits, 0 };
}

static void compare(struct phases *phases, const struct run *run, struct count count)
{
	struct exposure *exposure = &phases->exposures[phases->groups[count.id]];
	struct sightings *sightings = &phases->sightings[phases->groups[count.id]];
	/* Pauses stretch the run, and would make every target look rarer than it is. */
	double length =
		(double)(run->duration_ns - run->rested_ns) * phases->unpaused / phases->real;
	double taken = (double)count.value / run->kept_share;
	struct estimate rate = { taken / length, taken / length, taken / length };
	struct weighed own = weigh(exposure, run);

	/* Far fewer than its experiments alone had is no count of the same thing. */
	if (exposure->unpaused <= 0 || taken < exposure->samples / 2)
		return;
	if (!run->has_tree)
		rate = rate_without_stacks(exposure, run, rate.value);
	sightings->seen += own.samples;
	sightings->waits += own.waits;
	sightings->due += rate.value * own.unpaused;
	sightings->least_due += rate.low * own.unpaused;
	sightings->most_due += rate.high * own.unpaused;
	sightings->possible += rate.value * own.real;
	*exposure = (struct exposure){ 0 };
}

void phases_end_run(struct phases *phases, const struct run *run)
{
	const struct profile *profile = phases->profile;
	const GArray *counts = run->has_tree ? profile->totals : profile->samples;
	struct index_span span = run->has_tree ? run->totals : run->samples;
	bool can_tell = !phases->lacks_real_times && !run->end_to_end &&
			run->duration_ns > run->rested_ns && run->kept_share > 0 &&
			phases->unpaused > 0;

	for (size_t i = span.first; can_tell && i < span.end; i++)
		compare(phases, run, g_array_index(counts, struct count, i));
	for (size_t i = run->experiments.first; i < run->experiments.end; i++)
		phases->exposures[phases->groups[profile_experiment(profile, i)->target]] =
			(struct exposure){ 0 };
	phases->unpaused = 0;
	phases->real = 0;
	phases->lacks_real_times = false;
}

/*
 * Chance differences are left uncorrected: capped at 1, they would bias every gain downward. Nor is
 * it a phase if a target merely ran on while the threads that make progress were paused.
 */
static double share_if(const struct sightings *sightings, double due)
{
	double steady = EXCESS * MAX(sightings->possible / sightings->due, 1) * due;

	/* A few long waits are not sampled, but timed, and windows may well have too few of them. */
	if (2 * sightings->waits > sightings->seen && EXCESS * at_most(sightings->seen) < due)
		return due / sightings->seen;
	return sightings->seen <= at_most(steady) ? 1 : due / sightings->seen;
}

bool phases_missed(const struct phases *phases, uint32_t target)
{
	return at_most(phases->sightings[target].seen) < MISSED * phases->sightings[target].least_due;
}

struct estimate phases_share(const struct phases *phases, uint32_t target)
{
	const struct sightings *sightings = &phases->sightings[target];

	if (sightings->due <= 0)
		return (struct estimate){ 1, 1, 1 };
	return (struct estimate){ share_if(sightings, sightings->due),
				  share_if(sightings, sightings->least_due),
				  share_if(sightings, sightings->most_due) };
}
