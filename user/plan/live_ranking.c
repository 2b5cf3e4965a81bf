// SPDX-License-Identifier: GPL-2.0
#include "plan/live_ranking.h"

#include <math.h>

#include "analysis/analysis.h"
#include "plan/pace.h"

/* With this many results the ranking starts afresh, which bounds their memory and time. */
#define MAX_RESULTS	16384
/* It is redone whenever the results have grown by one part in this many. */
#define REFRESH_PARTS	48

static void start_afresh(struct live_ranking *ranking)
{
	const GPtrArray *all = candidates_all(ranking->candidates);

	g_clear_pointer(&ranking->profile, profile_free);
	*ranking = (struct live_ranking){
		.candidates = ranking->candidates,
		.profile = profile_new(),
	};
	profile_add_run(ranking->profile, NULL);
	profile_last_run(ranking->profile)->has_tree = true;
	for (int point = 0; point < COZ_MAX_POINTS; point++) {
		g_autofree char *name = g_strdup_printf("%d", point);

		profile_point_number(ranking->profile, name);
	}
	for (size_t i = 0; i < all->len; i++) {
		struct candidate *candidate = all->pdata[i];

		candidate->samples = 0;
		candidate->cpu_samples = 0;
		candidate->trials = 0;
		candidate->mature_trials = 0;
		candidate->far_trials = 0;
		candidate->rated_trials = 0;
	}
}

struct live_ranking *live_ranking_new(struct candidates *candidates)
{
	struct live_ranking *ranking = g_new0(struct live_ranking, 1);

	ranking->candidates = candidates;
	start_afresh(ranking);
	return ranking;
}

void live_ranking_free(struct live_ranking *ranking)
{
	profile_free(ranking->profile);
	g_free(ranking);
}

void live_ranking_note_sample(struct live_ranking *ranking, uint32_t node)
{
	candidates_note_sample(ranking->candidates, node, ranking->window_share);
	ranking->samples += ranking->window_share;
}

void live_ranking_note_wait(struct live_ranking *ranking, uint32_t node, uint64_t samples)
{
	candidates_note_wait(ranking->candidates, node, ranking->window_share * (double)samples,
			     samples);
}

void live_ranking_note_start(struct live_ranking *ranking, const struct choice *choice)
{
	struct candidate *candidate = candidates_get(ranking->candidates, choice->target);

	candidate->is_chosen = true;
	candidate->starts += choice->speedup > 0;
	/* Only windows are timed, so the samples of a warm-up must not count. */
	ranking->window_share = pace_window_share(choice->maturity);
	ranking->samples_before = candidate->samples;
}

/* The point that is followed is the one that has paced most windows. */
static uint32_t main_point(const struct live_ranking *ranking)
{
	uint32_t best = 0;

	for (uint32_t point = 1; point < COZ_MAX_POINTS; point++)
		if (ranking->paced[point] > ranking->paced[best])
			best = point;
	return best;
}

/* A stall of the agent adds to every count of samples, so the windows' own time sets the scale. */
static void recount_totals(struct live_ranking *ranking)
{
	double scale = ranking->selected_ns / RANKING_SAMPLE_NS / MAX(ranking->selected_samples, 1);
	struct profile *profile = ranking->profile;

	g_array_set_size(profile->totals, 0);
	profile_last_run(profile)->totals = (struct index_span){ 0, 0 };
	for (uint32_t number = 0; number < profile->targets->len; number++) {
		struct candidate *candidate = candidates_get(ranking->candidates,
							     profile->targets->pdata[number]);

		profile_add_total(profile, number, llround(scale * candidate->samples));
		candidate->rated_trials = 0;
	}
}

/* A bend can only enlarge a gain that is there, so noise around 0 hides nothing. */
static double hidden_slope(const struct result *result)
{
	struct estimate chance = result->evidence.gain;

	if (chance.value <= 0)
		return 0;
	return chance.value * (result->gain.high / chance.high - 1) / ANALYSIS_SHOWN_SPEEDUP;
}

static void refresh(struct live_ranking *ranking)
{
	unsigned int count = ranking->profile->experiments->len;
	uint32_t point = main_point(ranking);
	const struct flight *flight = &ranking->flights[point];
	struct analysis *analysis;

	recount_totals(ranking);
	ranking->followed = flight->flight_ns > 0 && flight->virtual_ns > 0 ? flight : NULL;
	analysis = analysis_new_interim(ranking->profile, point,
					ranking->followed ? MEASURE_LATENCY : MEASURE_THROUGHPUT);
	ranking->leader = NULL;
	for (size_t i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);
		struct candidate *candidate = candidates_get(ranking->candidates, result->target);

		candidate->slope = estimate_scale(result->evidence.gain, 1 / ANALYSIS_SHOWN_SPEEDUP);
		candidate->hidden_slope = hidden_slope(result);
		candidate->rated_trials = candidate->trials;
		if (!ranking->leader && candidate_may_lead(candidate))
			ranking->leader = candidate;
	}
	analysis_free(analysis);
	ranking->next_refresh = count + 1 + count / REFRESH_PARTS;
}

static void add_latency(struct live_ranking *ranking, const struct outcome *outcome)
{
	struct flight *flight = &ranking->flights[outcome->window_point];
	struct latency latency = {
		.point = outcome->window_point,
		.departures = outcome->latency->window.departures,
		.flight_ns = outcome->latency->window.flight_ns,
	};

	profile_add_latency(ranking->profile, &latency);
	flight->flight_ns += (double)latency.flight_ns;
	flight->virtual_ns += (double)outcome->virtual_ns;
}

static void add_to_profile(struct live_ranking *ranking, const struct choice *choice,
			   const struct outcome *outcome)
{
	struct experiment experiment = {
		.target = profile_target_number(ranking->profile, choice->target),
		.speedup = choice->speedup * (PROFILE_SPEEDUP_SCALE / 100),
		.duration_ns = outcome->virtual_ns,
		.real_duration_ns = outcome->real_ns,
		.selected_samples = llround((double)outcome->selected_ns / RANKING_SAMPLE_NS),
		.has_pauses = true,
		.paused_ns = outcome->paused_ns,
		.selected_ns = outcome->selected_ns,
		.waited_ns = outcome->waited_ns,
		.throttled_ns = outcome->throttled_ns,
		.overhead_ns = outcome->overhead_ns,
		.in_lockstep = outcome->in_lockstep,
	};
	struct count visits[COZ_MAX_POINTS];
	size_t nr_visits = 0;

	for (uint32_t point = 0; point < COZ_MAX_POINTS; point++)
		if (outcome->visits[point])
			visits[nr_visits++] = (struct count){ point, outcome->visits[point] };
	profile_add_experiment(ranking->profile, &experiment, visits, nr_visits);
	if (nr_visits && outcome->latency)
		add_latency(ranking, outcome);
	profile_last_run(ranking->profile)->duration_ns += outcome->real_ns;
}

void live_ranking_note_result(struct live_ranking *ranking, const struct choice *choice,
			      const struct outcome *outcome)
{
	struct candidate *candidate = candidates_get(ranking->candidates, choice->target);

	candidates_update(ranking->candidates);
	candidate->trials += choice->speedup > 0;
	/* A bound on the slowdown may have lowered its speedup: asking again would do no better. */
	if (choice->speedup && choice->maturity >= PACE_MATURE) {
		candidate->mature_trials += choice->speedup <= CHOICE_SHOWN_SPEEDUP;
		candidate->far_trials += choice->speedup == CHOICE_FAR_SPEEDUP;
	}
	ranking->paced[outcome->window_point]++;
	ranking->virtual_ns += (double)outcome->virtual_ns;
	ranking->selected_ns += (double)(outcome->selected_ns + outcome->waited_ns);
	ranking->selected_samples += candidate->samples - ranking->samples_before;
	/* Until the next choice, no window of ours is open. */
	ranking->window_share = 0;
	add_to_profile(ranking, choice, outcome);
	if (ranking->profile->experiments->len >= MAX_RESULTS)
		start_afresh(ranking);
	else if (ranking->profile->experiments->len >= ranking->next_refresh)
		refresh(ranking);
}
