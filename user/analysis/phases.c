// SPDX-License-Identifier: GPL-2.0

#include "analysis/phases.h"

#include <math.h>

/* Standard deviations by which a target's samples must exceed their due to show a phase. */
#define EVIDENCE	3

/* And the factor, since the time between windows makes the due itself a little uncertain. */
#define EXCESS		1.1

/* By how much, at 95%: that is the error of a correction. */
#define DUE_ERROR	0.05

/* Windows differ by this much in how busy they are, beyond sampling, if long waits are rare. */
#define UNEVEN		0.1
/* A window is undisturbed with pauses under this share of its time. */
#define SLIGHT_PAUSES	0.01
#define SAMPLE_NS	1e6

/* Experiments with under this share of their due say nothing of a target. */
#define MISSED		0.25

/* A window with under this share of a target's usual samples shows that it had stopped running. */
#define LULL		0.5

/*
 * Code that was not tried for this share of a run, at its start or its end, may have been absent.
 */
#define GAP		0.25

/* Sums over a target's experiments in the run at hand. */
struct exposure {
	double unpaused;
	double real;
	double samples;
	double lowest_rate;	/* in any one window, at most */
	double first_start;
	double last_end;
	double rate;		/* over the whole run, once that has ended */
};

/* What an experiment's samples are set against. */
struct yardstick {
	float unpaused;
	float rate;		/* its target's over the whole run; 0 if that is not known */
	float active;		/* the share of the run that was not idle, and that @rate is for */
	float doubt;		/* of @rate, as a share of it; 0 without rare long waits */
};

/* Sums over the undisturbed windows of a run. */
struct busyness {
	double windows;
	double real;
	double sampled;
	double squares;		/* of sampled, over real */
};

struct phases {
	const struct profile *profile;
	const uint32_t *groups;
	struct exposure *exposures;
	struct sightings *sightings;	/* by target, in runs without stacks */
	struct yardstick *yardsticks;	/* by experiment, in the others */

	/* Of the run at hand. */
	double unpaused;
	double real;
	bool lacks_real_times;
	double windows;
	struct busyness busyness;
};

struct phases *phases_new(const struct profile *profile, const uint32_t *groups)
{
	struct phases *phases = g_new0(struct phases, 1);

	phases->profile = profile;
	phases->groups = groups;
	phases->exposures = g_new0(struct exposure, profile->targets->len);
	phases->sightings = g_new0(struct sightings, profile->targets->len);
	phases->yardsticks = g_new0(struct yardstick, profile->experiments->len);
	return phases;
}

void phases_free(struct phases *phases)
{
	g_free(phases->exposures);
	g_free(phases->sightings);
	g_free(phases->yardsticks);
	g_free(phases);
}

static double at_most(double samples)
{
	return samples + EVIDENCE * sqrt(samples + 1);
}

static double waits_in(const struct experiment *experiment)
{
	return (double)experiment->waited_ns / CALL_TREE_WAIT_NS;
}

static void note_busyness(struct busyness *busyness, const struct experiment *experiment)
{
	double real = (double)experiment->real_duration_ns, sampled = (double)experiment->sampled_ns;

	if ((double)experiment->paused_ns >= SLIGHT_PAUSES * real)
		return;
	busyness->windows++;
	busyness->real += real;
	busyness->sampled += sampled;
	busyness->squares += sampled * sampled / real;
}

/* A run that has only a few long waits is itself a small sample of the program. */
static double doubt_of_rates(const struct phases *phases)
{
	const struct busyness *sums = &phases->busyness;
	double variance;

	if (sums->windows < 2 || sums->sampled <= 0)
		return 0;
	variance = (sums->squares * sums->real / (sums->sampled * sums->sampled) - 1) *
		   sums->windows / (sums->windows - 1);
	if (variance < UNEVEN * UNEVEN + EVIDENCE * SAMPLE_NS * sums->windows / sums->sampled)
		return 0;
	return student_t(phases->windows) * sqrt(variance / phases->windows);
}

void phases_add_experiment(struct phases *phases, uint32_t index, double unpaused_ns)
{
	const struct experiment *experiment = profile_experiment(phases->profile, index);
	struct exposure *exposure = &phases->exposures[phases->groups[experiment->target]];
	double real = (double)experiment->real_duration_ns;
	double samples = (double)experiment->selected_samples + waits_in(experiment);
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
	phases->yardsticks[index].unpaused = (float)unpaused_ns;
	phases->lacks_real_times |= real <= 0;
	phases->unpaused += unpaused_ns;
	phases->real += real;
	phases->windows++;
	note_busyness(&phases->busyness, experiment);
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

/* Without stacks, baselines are part of the evidence on a caller, so all count alike. */
static void sight_without_stacks(struct sightings *sightings, const struct exposure *exposure,
				 struct estimate rate)
{
	sightings->seen += exposure->samples;
	sightings->due += rate.value * exposure->unpaused;
	sightings->idle_due += rate.low * exposure->unpaused;
	sightings->least_due += rate.low * exposure->unpaused;
	sightings->most_due += rate.high * exposure->unpaused;
	sightings->possible += rate.value * exposure->real;
	sightings->weights += exposure->unpaused;
	sightings->squares += exposure->unpaused;
}

static void compare(struct phases *phases, const struct run *run, struct count count,
		    double active_ns)
{
	uint32_t target = phases->groups[count.id];
	struct exposure *exposure = &phases->exposures[target];
	/* Pauses stretch the run, and would make every target look rarer than it is. */
	double length = active_ns * phases->unpaused / phases->real;
	double taken = (double)count.value / run->kept_share;

	/* Far fewer than its experiments alone had is no count of the same thing. */
	if (exposure->unpaused <= 0 || exposure->rate > 0 || taken < exposure->samples / 2)
		return;
	exposure->rate = taken / length;
	if (!run->has_tree)
		sight_without_stacks(&phases->sightings[target], exposure,
				     rate_without_stacks(exposure, run, exposure->rate));
}

static struct exposure *exposure_of(const struct phases *phases, size_t experiment)
{
	return &phases->exposures[phases->groups[profile_experiment(phases->profile,
								    experiment)->target]];
}

void phases_end_run(struct phases *phases, const struct run *run, double idle_ns)
{
	const struct profile *profile = phases->profile;
	const GArray *counts = run->has_tree ? profile->totals : profile->samples;
	struct index_span span = run->has_tree ? run->totals : run->samples;
	double awake_ns = (double)run->duration_ns - (double)run->rested_ns;
	bool can_tell = !phases->lacks_real_times && !run->end_to_end &&
			awake_ns > idle_ns && run->kept_share > 0 && phases->unpaused > 0;

	for (size_t i = span.first; can_tell && i < span.end; i++)
		compare(phases, run, g_array_index(counts, struct count, i), awake_ns - idle_ns);
	for (size_t i = run->experiments.first; can_tell && i < run->experiments.end; i++) {
		phases->yardsticks[i].rate = run->has_tree ? (float)exposure_of(phases, i)->rate : 0;
		phases->yardsticks[i].active = (float)(1 - idle_ns / awake_ns);
		phases->yardsticks[i].doubt = (float)doubt_of_rates(phases);
	}
	for (size_t i = run->experiments.first; i < run->experiments.end; i++)
		*exposure_of(phases, i) = (struct exposure){ 0 };
	phases->unpaused = 0;
	phases->real = 0;
	phases->lacks_real_times = false;
	phases->windows = 0;
	phases->busyness = (struct busyness){ 0 };
}

struct sightings phases_start(const struct phases *phases, uint32_t target)
{
	return phases->sightings[target];
}

void phases_weigh(const struct phases *phases, uint32_t index, struct sightings *sightings)
{
	const struct experiment *experiment = profile_experiment(phases->profile, index);
	double weight = pow((double)experiment->speedup / PROFILE_SPEEDUP_SCALE, 2);
	double rate = phases->yardsticks[index].rate, unpaused = phases->yardsticks[index].unpaused;

	if (rate <= 0)
		return;
	sightings->seen += weight * ((double)experiment->selected_samples + waits_in(experiment));
	sightings->waits += weight * waits_in(experiment);
	sightings->due += weight * rate * unpaused;
	sightings->idle_due += weight * rate * unpaused * phases->yardsticks[index].active;
	sightings->least_due += weight * rate * unpaused;
	sightings->most_due += weight * rate * unpaused;
	sightings->possible += weight * rate * (double)experiment->real_duration_ns;
	sightings->doubt += weight * rate * unpaused * phases->yardsticks[index].doubt;
	sightings->weights += weight * unpaused;
	sightings->squares += weight * weight * unpaused;
}

/* As many plain samples as would be just as telling as these weighed ones. */
static double plain(const struct sightings *sightings, double samples)
{
	return samples * sightings->weights / sightings->squares;
}

/* What is @due, and more if the target merely ran on while the threads that progress were paused. */
static double steady(const struct sightings *sightings, double due)
{
	return MAX(sightings->possible / sightings->due, 1) * plain(sightings, due);
}

/* Chance differences are left uncorrected: capped at 1, they would bias every gain downward. */
static bool shows_phase(const struct sightings *sightings, double due)
{
	return plain(sightings, sightings->seen) > at_most(EXCESS * steady(sightings, due));
}

/*
 * A few long waits are not sampled, but timed, and windows may well have too few of them. Those that
 * fell between windows look like idle time.
 */
static bool lacks_waits(const struct sightings *sightings)
{
	return 2 * sightings->waits > sightings->seen &&
	       EXCESS * at_most(plain(sightings, sightings->seen)) <
	       plain(sightings, sightings->idle_due);
}

static struct estimate share_if(const struct sightings *part, double due,
				const struct sightings *all, double all_due)
{
	double error = fmin(hypot(DUE_ERROR, part->doubt / part->due), 1);
	const struct estimate about = { 1, 1 - error, 1 + error };
	double seen = plain(part, part->seen), usual = steady(part, due);

	if (lacks_waits(part))
		return estimate_scale(about, part->idle_due / part->seen);
	if (shows_phase(part, due) || shows_phase(all, all_due))
		return estimate_scale(about, due / part->seen);
	/* Whether a few windows met their share of rare waits is luck, so any difference counts. */
	if (part->doubt > 0)
		return estimate_scale(about, fmax(fmin(usual / seen, 1), part->idle_due / part->seen));
	/* What is too slight to correct may still be a phase. */
	return (struct estimate){ 1, seen > at_most(usual) ? usual / seen : 1, 1 };
}

bool phases_missed(const struct sightings *sightings)
{
	return sightings->due > 0 && at_most(plain(sightings, sightings->seen)) <
				     MISSED * plain(sightings, sightings->idle_due);
}

struct estimate phases_share(const struct sightings *part, const struct sightings *all)
{
	if (part->seen <= 0 || part->due <= 0 || phases_missed(part))
		part = all;
	if (part->seen <= 0 || part->due <= 0)
		return (struct estimate){ 1, 1, 1 };
	return (struct estimate){ share_if(part, part->due, all, all->due).value,
				  share_if(part, part->least_due, all, all->least_due).low,
				  share_if(part, part->most_due, all, all->most_due).high };
}
