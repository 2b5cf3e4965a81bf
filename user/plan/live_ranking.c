// SPDX-License-Identifier: GPL-2.0
#include "plan/live_ranking.h"

#include <math.h>

#include "analysis/analysis.h"
#include "plan/pace.h"

/* With this many results the ranking start afresh, which bounds their memory and time. */
#define MAX_RESULTS	16384
/* They are redone whenever the results have grown by one part in this many. */
#define REFRESH_PARTS	48
/* Intervals are widened by this factor, since they are consulted over and over. */
#define CAUTION		1.4
/* Slopes this close are as good as equal: a point of gain at 50% speedup. */
#define TOLERANCE	0.02
/* Through a queue, a line may save requests about this many times the time that it takes. */
#define QUEUE_LEVERAGE	2

struct entry {
	const struct target *line;
	uint64_t last_sample;	/* its number, from 1 */
	double samples;		/* in windows */
	unsigned int trials;
	unsigned int rated_trials;	/* those that @slope rests on */
	struct estimate slope;
	bool dropped;
	bool dealt;
};

/* Sums over the windows that a latency point has paced. */
struct flight {
	double flight_ns;
	double virtual_ns;
};

struct live_ranking {
	GPtrArray *entries;		/* a line's number in @profile's locations is its index */
	GHashTable *indexes;		/* line -> index + 1 */
	GArray *vacancies;		/* the indexes of forgotten lines, which count as dropped */
	struct profile *profile;
	struct entry *leader;
	unsigned int next_refresh;
	uint64_t nr_samples;
	uint64_t paced[COZ_MAX_POINTS];	/* windows, by their window point */
	struct flight flights[COZ_MAX_POINTS];
	const struct flight *followed;	/* NULL while they follow throughput */

	/* The trial that runs. */
	double window_share;
	double samples_before;

	/* Sums over all results. */
	double virtual_ns;
	double selected_ns;
	double selected_samples;
};

static struct entry *entry_at(const struct live_ranking *ranking, size_t index)
{
	return ranking->entries->pdata[index];
}

static struct entry *find(const struct live_ranking *ranking, const struct target *line)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(ranking->indexes, line));

	return number ? entry_at(ranking, number - 1) : NULL;
}

static struct entry *enter(struct live_ranking *ranking, const struct target *line)
{
	struct entry *entry = find(ranking, line);
	GArray *vacancies = ranking->vacancies;
	size_t index = ranking->entries->len;

	if (entry)
		return entry;
	if (vacancies->len) {
		index = g_array_index(vacancies, size_t, vacancies->len - 1);
		g_array_set_size(vacancies, vacancies->len - 1);
	} else {
		g_ptr_array_add(ranking->entries, g_new(struct entry, 1));
	}
	entry = entry_at(ranking, index);
	*entry = (struct entry){ .line = line };
	g_hash_table_insert(ranking->indexes, (void *)line, GSIZE_TO_POINTER(index + 1));
	return entry;
}

static void start_afresh(struct live_ranking *ranking)
{
	g_clear_pointer(&ranking->profile, profile_free);
	*ranking = (struct live_ranking){
		.entries = ranking->entries,
		.indexes = ranking->indexes,
		.vacancies = ranking->vacancies,
		.nr_samples = ranking->nr_samples,
		.profile = profile_new(),
	};
	profile_add_run(ranking->profile, NULL);
	for (int point = 0; point < COZ_MAX_POINTS; point++) {
		g_autofree char *name = g_strdup_printf("%d", point);

		profile_point_number(ranking->profile, name);
	}
	for (size_t i = 0; i < ranking->entries->len; i++) {
		struct entry *entry = entry_at(ranking, i);

		*entry = (struct entry){ .line = entry->line, .last_sample = entry->last_sample,
					 .dropped = entry->dropped, .dealt = entry->dealt };
	}
}

struct live_ranking *live_ranking_new(void)
{
	struct live_ranking *ranking = g_new0(struct live_ranking, 1);

	ranking->entries = g_ptr_array_new_with_free_func(g_free);
	ranking->indexes = g_hash_table_new(NULL, NULL);
	ranking->vacancies = g_array_new(FALSE, FALSE, sizeof(size_t));
	start_afresh(ranking);
	return ranking;
}

void live_ranking_free(struct live_ranking *ranking)
{
	profile_free(ranking->profile);
	g_array_unref(ranking->vacancies);
	g_hash_table_unref(ranking->indexes);
	g_ptr_array_unref(ranking->entries);
	g_free(ranking);
}

void live_ranking_note_sample(struct live_ranking *ranking, const struct target *line)
{
	struct entry *entry = enter(ranking, line);

	entry->last_sample = ++ranking->nr_samples;
	entry->samples += ranking->window_share;
}

void live_ranking_drop(struct live_ranking *ranking, const struct target *line)
{
	enter(ranking, line)->dropped = true;
	if (ranking->leader && ranking->leader->dropped)
		ranking->leader = NULL;
}

bool live_ranking_withdraw(struct live_ranking *ranking, const struct target *line)
{
	struct entry *entry = find(ranking, line);
	bool was_sampled = entry && entry->last_sample;

	if (entry)
		entry->last_sample = 0;
	return was_sampled;
}

bool live_ranking_forget(struct live_ranking *ranking, const struct target *line)
{
	size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(ranking->indexes, line)) - 1;
	struct entry *entry = find(ranking, line);

	if (!entry || entry->dealt)
		return !entry;
	*entry = (struct entry){ .dropped = true };
	g_hash_table_remove(ranking->indexes, line);
	g_array_append_val(ranking->vacancies, index);
	return true;
}

void live_ranking_note_start(struct live_ranking *ranking, const struct choice *choice)
{
	enter(ranking, choice->target)->dealt = true;
	/* Only windows are timed, so the samples of a warm-up must not count. */
	ranking->window_share = pace_window_share(choice->maturity);
	ranking->samples_before = enter(ranking, choice->target)->samples;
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

static void recount_samples(struct live_ranking *ranking)
{
	struct profile *profile = ranking->profile;

	g_array_set_size(profile->samples, 0);
	profile_last_run(profile)->samples = (struct index_span){ 0, 0 };
	for (uint32_t number = 0; number < profile->targets->len; number++) {
		const struct target *target = profile->targets->pdata[number];

		profile_add_samples(profile, number,
				    llround(entry_at(ranking, target->line)->samples));
	}
}

static void refresh(struct live_ranking *ranking)
{
	unsigned int count = ranking->profile->experiments->len;
	uint32_t point = main_point(ranking);
	const struct flight *flight = &ranking->flights[point];
	struct analysis *analysis;

	recount_samples(ranking);
	ranking->followed = flight->flight_ns > 0 && flight->virtual_ns > 0 ? flight : NULL;
	analysis = analysis_new_interim(ranking->profile, point,
					ranking->followed ? MEASURE_LATENCY : MEASURE_THROUGHPUT);
	ranking->leader = NULL;
	for (size_t i = 0; i < ranking->entries->len; i++)
		entry_at(ranking, i)->rated_trials = 0;
	for (size_t i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);
		struct entry *entry = entry_at(ranking, result->target->line);

		entry->slope = result->slope;
		entry->rated_trials = entry->trials;
		if (!ranking->leader && !entry->dropped)
			ranking->leader = entry;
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
	/* Not the trial's own count, which also holds any time that it waited to begin. */
	double samples = (double)outcome->selected_ns * ranking->selected_samples /
			 MAX(ranking->selected_ns, 1);
	struct target target = {
		.name = "",
		.line = GPOINTER_TO_UINT(g_hash_table_lookup(ranking->indexes, choice->target)) - 1,
	};
	struct experiment experiment = {
		.target = profile_target_number(ranking->profile, &target),
		.speedup = choice->speedup * (PROFILE_SPEEDUP_SCALE / 100),
		.duration_ns = outcome->virtual_ns,
		.real_duration_ns = outcome->real_ns,
		.selected_samples = llround(samples),
		.has_pauses = true,
		.paused_ns = outcome->paused_ns,
		.selected_ns = outcome->selected_ns,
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
	struct entry *entry = enter(ranking, choice->target);

	entry->trials += choice->speedup > 0;
	ranking->paced[outcome->window_point]++;
	ranking->virtual_ns += (double)outcome->virtual_ns;
	ranking->selected_ns += (double)outcome->selected_ns;
	ranking->selected_samples += entry->samples - ranking->samples_before;
	/* Until the next choice, no window of ours is open. */
	ranking->window_share = 0;
	add_to_profile(ranking, choice, outcome);
	if (ranking->profile->experiments->len >= MAX_RESULTS)
		start_afresh(ranking);
	else if (ranking->profile->experiments->len >= ranking->next_refresh)
		refresh(ranking);
}

static bool is_recent(const struct live_ranking *ranking, const struct entry *entry)
{
	return entry && !entry->dropped && entry->last_sample &&
	       ranking->nr_samples - entry->last_sample < LIVE_RANKING_RECENT;
}

bool live_ranking_is_recent(const struct live_ranking *ranking, const struct target *line)
{
	return is_recent(ranking, find(ranking, line));
}

unsigned int live_ranking_trials(const struct live_ranking *ranking, const struct target *line)
{
	const struct entry *entry = find(ranking, line);

	return entry ? entry->trials : 0;
}

/* A line can't save more time than it takes. */
static double time_share_at_most(const struct live_ranking *ranking, const struct entry *entry)
{
	double samples = pow(sqrt(entry->samples) + CAUTION, 2);

	if (ranking->selected_ns <= 0 || ranking->selected_samples <= 0 ||
	    ranking->virtual_ns <= 0)
		return samples;
	return samples * ranking->selected_ns / ranking->selected_samples /
	       ranking->virtual_ns;
}

/*
 * For latency this is a guide, and no bound. All of a line's time may fall while requests are in
 * flight, however seldom that is.
 */
static double ceiling(const struct live_ranking *ranking, const struct entry *entry)
{
	const struct flight *flight = ranking->followed;
	double share = time_share_at_most(ranking, entry);

	if (!flight || flight->flight_ns <= 0)
		return share;
	share *= QUEUE_LEVERAGE * MAX(flight->virtual_ns / flight->flight_ns, 1);
	return entry->rated_trials ? MAX(share, entry->slope.low) : share;
}

/* The most that the line's slope could be. */
static double potential(const struct live_ranking *ranking, const struct entry *entry)
{
	if (!entry->rated_trials)
		return ceiling(ranking, entry);
	return MIN(entry->slope.value + CAUTION * (entry->slope.high - entry->slope.value),
		   ceiling(ranking, entry));
}

/* Trials that are not yet in the ranking will have removed some of the doubt. */
static double promise(const struct live_ranking *ranking, const struct entry *entry)
{
	double known = entry->rated_trials ? entry->slope.value : 0;

	return known + (potential(ranking, entry) - known) *
		       sqrt((entry->rated_trials + 1.0) / (entry->trials + 1));
}

static double worth(const struct live_ranking *ranking G_GNUC_UNUSED, const struct entry *entry)
{
	return entry->rated_trials ? entry->slope.value : -INFINITY;
}

static const struct target *best_rival(const struct live_ranking *ranking,
				       double (*rate)(const struct live_ranking *,
						      const struct entry *))
{
	double best = -INFINITY;
	const struct target *line = NULL;

	for (size_t i = 0; i < ranking->entries->len; i++) {
		const struct entry *entry = entry_at(ranking, i);

		if (entry != ranking->leader && is_recent(ranking, entry) &&
		    rate(ranking, entry) > best) {
			best = rate(ranking, entry);
			line = entry->line;
		}
	}
	return line;
}

const struct target *live_ranking_leader(const struct live_ranking *ranking)
{
	return is_recent(ranking, ranking->leader) ? ranking->leader->line : NULL;
}

const struct target *live_ranking_challenger(const struct live_ranking *ranking)
{
	return best_rival(ranking, promise);
}

const struct target *live_ranking_runner_up(const struct live_ranking *ranking)
{
	return best_rival(ranking, worth);
}

bool live_ranking_decided(const struct live_ranking *ranking, unsigned int min_trials)
{
	const struct entry *leader = ranking->leader;
	double least;

	if (!leader || leader->rated_trials < min_trials)
		return false;
	least = leader->slope.value - CAUTION * (leader->slope.value - leader->slope.low);
	for (size_t i = 0; i < ranking->entries->len; i++) {
		const struct entry *entry = entry_at(ranking, i);

		if (entry != leader && !entry->dropped &&
		    potential(ranking, entry) > least + TOLERANCE)
			return false;
	}
	return true;
}

bool live_ranking_precise(const struct live_ranking *ranking, unsigned int min_trials)
{
	const struct entry *leader = ranking->leader;

	return leader && leader->rated_trials >= min_trials &&
	       leader->slope.high - leader->slope.low <= 2 * TOLERANCE;
}
