// SPDX-License-Identifier: GPL-2.0

#include "analysis/phases.h"

#include <math.h>

/* Standard deviations by which a target's samples must exceed their due to show a phase. */
#define EVIDENCE	3

/* And the factor, since the time between windows makes the due itself a little uncertain. */
#define EXCESS		1.1

/* A window with under this share of a target's usual samples shows that it had stopped running. */
#define LULL		0.5

/* Hot code is tried early, so code that is first tried after this share of a run came late. */
#define LATE		0.25

/* Sums over a target's experiments in the run at hand. */
struct exposure {
	double unpaused;
	double real;
	double samples;
	double lowest_rate;	/* in any one window, at most */
	double first_start;
};

/* Sums over all runs. */
struct sightings {
	double seen;
	double due;		/* had it run at its mean rate over the whole run */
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
	double samples = (double)experiment->selected_samples;
	double rate = at_most(samples) / MAX(unpaused_ns, 1);

	if (exposure->real <= 0) {
		exposure->first_start = (double)experiment->start_ns;
		exposure->lowest_rate = rate;
	}
	exposure->lowest_rate = MIN(exposure->lowest_rate, rate);
	exposure->unpaused += unpaused_ns;
	exposure->real += real;
	exposure->samples += samples;
	phases->lacks_real_times |= real <= 0;
	phases->unpaused += unpaused_ns;
	phases->real += real;
}

/*
 * Without stacks a run counts only a target's own samples, while its experiments count its callees'
 * too. So a caller looks like a phase, and a phase is believed only if the windows show one. This
 * is the least share of the run that they leave the target.
 */
static double least_presence(const struct exposure *exposure, const struct run *run)
{
	double delay = exposure->first_start / (double)run->duration_ns;

	if (exposure->lowest_rate * exposure->unpaused < LULL * exposure->samples)
		return 0;
	return delay > LATE ? 1 - delay : 1;
}

static void compare(struct phases *phases, const struct run *run, struct count count)
{
	struct exposure *exposure = &phases->exposures[phases->groups[count.id]];
	struct sightings *sightings = &phases->sightings[phases->groups[count.id]];
	/* Pauses stretch the run, and would make every target look rarer than it is. */
	double length = (double)(run->duration_ns - run->rested_ns) * phases->unpaused / phases->real;
	double taken = (double)count.value / run->kept_share, rate = taken / length;

	/* Far fewer than its experiments alone had is no count of the same thing. */
	if (exposure->unpaused <= 0 || taken < exposure->samples / 2)
		return;
	if (!run->has_tree)
		rate = MAX(rate, least_presence(exposure, run) * exposure->samples /
					 exposure->unpaused);
	sightings->seen += exposure->samples;
	sightings->due += rate * exposure->unpaused;
	sightings->possible += rate * exposure->real;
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
double phases_share(const struct phases *phases, uint32_t target)
{
	const struct sightings *sightings = &phases->sightings[target];
	double steady = EXCESS * MAX(sightings->due, sightings->possible);

	if (sightings->due <= 0 || sightings->seen <= at_most(steady))
		return 1;
	return sightings->due / sightings->seen;
}
