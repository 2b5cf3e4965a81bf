// SPDX-License-Identifier: GPL-2.0
#include "plan/standings.h"

#include <math.h>

#include "analysis/analysis.h"
#include "plan/pace.h"

/* With this many results the standings start afresh, which bounds their memory and time. */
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
	void *line;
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

struct standings {
	GPtrArray *entries;		/* a line's number in @profile's locations is its index */
	GHashTable *indexes;		/* line -> index + 1 */
	GArray *vacancies;		/* the indexes of forgotten lines, which count as dropped */
	struct profile *profile;
	struct entry *leader;
	unsigned int next_refresh;
	uint64_t nr_samples;
	uint64_t paced[COZ_MAX_POINTS];	/* windows, by their pacer */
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

static struct entry *entry_at(const struct standings *standings, size_t index)
{
	return standings->entries->pdata[index];
}

static struct entry *find(const struct standings *standings, void *line)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(standings->indexes, line));

	return number ? entry_at(standings, number - 1) : NULL;
}

static struct entry *enter(struct standings *standings, void *line)
{
	struct entry *entry = find(standings, line);
	GArray *vacancies = standings->vacancies;
	size_t index = standings->entries->len;

	if (entry)
		return entry;
	if (vacancies->len) {
		index = g_array_index(vacancies, size_t, vacancies->len - 1);
		g_array_set_size(vacancies, vacancies->len - 1);
	} else {
		g_ptr_array_add(standings->entries, g_new(struct entry, 1));
	}
	entry = entry_at(standings, index);
	*entry = (struct entry){ .line = line };
	g_hash_table_insert(standings->indexes, line, GSIZE_TO_POINTER(index + 1));
	return entry;
}

static void start_afresh(struct standings *standings)
{
	g_clear_pointer(&standings->profile, profile_free);
	*standings = (struct standings){
		.entries = standings->entries,
		.indexes = standings->indexes,
		.vacancies = standings->vacancies,
		.nr_samples = standings->nr_samples,
		.profile = profile_new(),
	};
	profile_add_run(standings->profile, NULL);
	for (int point = 0; point < COZ_MAX_POINTS; point++) {
		g_autofree char *name = g_strdup_printf("%d", point);

		profile_point_number(standings->profile, name);
	}
	for (size_t i = 0; i < standings->entries->len; i++) {
		struct entry *entry = entry_at(standings, i);

		*entry = (struct entry){ .line = entry->line, .last_sample = entry->last_sample,
					 .dropped = entry->dropped, .dealt = entry->dealt };
	}
}

struct standings *standings_new(void)
{
	struct standings *standings = g_new0(struct standings, 1);

	standings->entries = g_ptr_array_new_with_free_func(g_free);
	standings->indexes = g_hash_table_new(NULL, NULL);
	standings->vacancies = g_array_new(FALSE, FALSE, sizeof(size_t));
	start_afresh(standings);
	return standings;
}

void standings_free(struct standings *standings)
{
	profile_free(standings->profile);
	g_array_unref(standings->vacancies);
	g_hash_table_unref(standings->indexes);
	g_ptr_array_unref(standings->entries);
	g_free(standings);
}

void standings_note_sample(struct standings *standings, void *line)
{
	struct entry *entry = enter(standings, line);

	entry->last_sample = ++standings->nr_samples;
	entry->samples += standings->window_share;
}

void standings_drop(struct standings *standings, void *line)
{
	enter(standings, line)->dropped = true;
	if (standings->leader && standings->leader->dropped)
		standings->leader = NULL;
}

bool standings_withdraw(struct standings *standings, void *line)
{
	struct entry *entry = find(standings, line);
	bool was_sampled = entry && entry->last_sample;

	if (entry)
		entry->last_sample = 0;
	return was_sampled;
}

bool standings_forget(struct standings *standings, void *line)
{
	size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(standings->indexes, line)) - 1;
	struct entry *entry = find(standings, line);

	if (!entry || entry->dealt)
		return !entry;
	*entry = (struct entry){ .dropped = true };
	g_hash_table_remove(standings->indexes, line);
	g_array_append_val(standings->vacancies, index);
	return true;
}

void standings_note_start(struct standings *standings, const struct trial *trial)
{
	enter(standings, trial->line)->dealt = true;
	/* Only windows are timed, so the samples of a warm-up must not count. */
	standings->window_share = pace_window_share(trial->maturity);
	standings->samples_before = enter(standings, trial->line)->samples;
}

/* The point that is followed is the one that has paced most windows. */
static uint32_t main_point(const struct standings *standings)
{
	uint32_t best = 0;

	for (uint32_t point = 1; point < COZ_MAX_POINTS; point++)
		if (standings->paced[point] > standings->paced[best])
			best = point;
	return best;
}

static void recount_samples(struct standings *standings)
{
	struct profile *profile = standings->profile;

	g_array_set_size(profile->samples, 0);
	profile_last_run(profile)->samples = (struct index_span){ 0, 0 };
	for (uint32_t number = 0; number < profile->lines->len; number++) {
		const struct profile_location *location = profile->lines->pdata[number];

		profile_add_samples(profile, number,
				    llround(entry_at(standings, location->line)->samples));
	}
}

static void refresh(struct standings *standings)
{
	unsigned int count = standings->profile->experiments->len;
	uint32_t point = main_point(standings);
	const struct flight *flight = &standings->flights[point];
	struct analysis *analysis;

	recount_samples(standings);
	standings->followed = flight->flight_ns > 0 && flight->virtual_ns > 0 ? flight : NULL;
	analysis = analysis_new_interim(standings->profile, point,
					standings->followed ? MEASURE_LATENCY : MEASURE_THROUGHPUT);
	standings->leader = NULL;
	for (size_t i = 0; i < standings->entries->len; i++)
		entry_at(standings, i)->rated_trials = 0;
	for (size_t i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);
		struct entry *entry = entry_at(standings, result->location->line);

		entry->slope = result->slope;
		entry->rated_trials = entry->trials;
		if (!standings->leader && !entry->dropped)
			standings->leader = entry;
	}
	analysis_free(analysis);
	standings->next_refresh = count + 1 + count / REFRESH_PARTS;
}

static void add_latency(struct standings *standings, const struct outcome *outcome)
{
	struct flight *flight = &standings->flights[outcome->pacer];
	struct latency latency = {
		.point = outcome->pacer,
		.departures = outcome->latency->window.departures,
		.flight_ns = outcome->latency->window.flight_ns,
	};

	profile_add_latency(standings->profile, &latency);
	flight->flight_ns += (double)latency.flight_ns;
	flight->virtual_ns += (double)outcome->virtual_ns;
}

static void add_to_profile(struct standings *standings, const struct trial *trial,
			   const struct outcome *outcome)
{
	/* Not the trial's own count, which also holds any time that it waited to begin. */
	double samples = (double)outcome->selected_ns * standings->selected_samples /
			 MAX(standings->selected_ns, 1);
	struct profile_location location = {
		.file = "",
		.line = GPOINTER_TO_UINT(g_hash_table_lookup(standings->indexes, trial->line)) - 1,
	};
	struct experiment experiment = {
		.line = profile_line_number(standings->profile, &location),
		.speedup = trial->speedup * (PROFILE_SPEEDUP_SCALE / 100),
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
	profile_add_experiment(standings->profile, &experiment, visits, nr_visits);
	if (nr_visits && outcome->latency)
		add_latency(standings, outcome);
	profile_last_run(standings->profile)->duration_ns += outcome->real_ns;
}

void standings_note_result(struct standings *standings, const struct trial *trial,
			   const struct outcome *outcome)
{
	struct entry *entry = enter(standings, trial->line);

	entry->trials += trial->speedup > 0;
	standings->paced[outcome->pacer]++;
	standings->virtual_ns += (double)outcome->virtual_ns;
	standings->selected_ns += (double)outcome->selected_ns;
	standings->selected_samples += entry->samples - standings->samples_before;
	/* Until the next trial, no window of ours is open. */
	standings->window_share = 0;
	add_to_profile(standings, trial, outcome);
	if (standings->profile->experiments->len >= MAX_RESULTS)
		start_afresh(standings);
	else if (standings->profile->experiments->len >= standings->next_refresh)
		refresh(standings);
}

static bool is_recent(const struct standings *standings, const struct entry *entry)
{
	return entry && !entry->dropped && entry->last_sample &&
	       standings->nr_samples - entry->last_sample < STANDINGS_RECENT;
}

bool standings_is_recent(const struct standings *standings, void *line)
{
	return is_recent(standings, find(standings, line));
}

unsigned int standings_trials(const struct standings *standings, void *line)
{
	const struct entry *entry = find(standings, line);

	return entry ? entry->trials : 0;
}

/* A line can't save more time than it takes. */
static double time_share_at_most(const struct standings *standings, const struct entry *entry)
{
	double samples = pow(sqrt(entry->samples) + CAUTION, 2);

	if (standings->selected_ns <= 0 || standings->selected_samples <= 0 ||
	    standings->virtual_ns <= 0)
		return samples;
	return samples * standings->selected_ns / standings->selected_samples /
	       standings->virtual_ns;
}

/*
 * For latency this is a guide, and no bound. All of a line's time may fall while requests are in
 * flight, however seldom that is.
 */
static double ceiling(const struct standings *standings, const struct entry *entry)
{
	const struct flight *flight = standings->followed;
	double share = time_share_at_most(standings, entry);

	if (!flight || flight->flight_ns <= 0)
		return share;
	share *= QUEUE_LEVERAGE * MAX(flight->virtual_ns / flight->flight_ns, 1);
	return entry->rated_trials ? MAX(share, entry->slope.low) : share;
}

/* The most that the line's slope could be. */
static double potential(const struct standings *standings, const struct entry *entry)
{
	if (!entry->rated_trials)
		return ceiling(standings, entry);
	return MIN(entry->slope.value + CAUTION * (entry->slope.high - entry->slope.value),
		   ceiling(standings, entry));
}

/* Trials that are not yet in the standings will have removed some of the doubt. */
static double promise(const struct standings *standings, const struct entry *entry)
{
	double known = entry->rated_trials ? entry->slope.value : 0;

	return known + (potential(standings, entry) - known) *
		       sqrt((entry->rated_trials + 1.0) / (entry->trials + 1));
}

static double worth(const struct standings *standings G_GNUC_UNUSED, const struct entry *entry)
{
	return entry->rated_trials ? entry->slope.value : -INFINITY;
}

static void *best_rival(const struct standings *standings,
			double (*rate)(const struct standings *, const struct entry *))
{
	double best = -INFINITY;
	void *line = NULL;

	for (size_t i = 0; i < standings->entries->len; i++) {
		const struct entry *entry = entry_at(standings, i);

		if (entry != standings->leader && is_recent(standings, entry) &&
		    rate(standings, entry) > best) {
			best = rate(standings, entry);
			line = entry->line;
		}
	}
	return line;
}

void *standings_leader(const struct standings *standings)
{
	return is_recent(standings, standings->leader) ? standings->leader->line : NULL;
}

void *standings_challenger(const struct standings *standings)
{
	return best_rival(standings, promise);
}

void *standings_runner_up(const struct standings *standings)
{
	return best_rival(standings, worth);
}

bool standings_decided(const struct standings *standings, unsigned int min_trials)
{
	const struct entry *leader = standings->leader;
	double least;

	if (!leader || leader->rated_trials < min_trials)
		return false;
	least = leader->slope.value - CAUTION * (leader->slope.value - leader->slope.low);
	for (size_t i = 0; i < standings->entries->len; i++) {
		const struct entry *entry = entry_at(standings, i);

		if (entry != leader && !entry->dropped &&
		    potential(standings, entry) > least + TOLERANCE)
			return false;
	}
	return true;
}

bool standings_precise(const struct standings *standings, unsigned int min_trials)
{
	const struct entry *leader = standings->leader;

	return leader && leader->rated_trials >= min_trials &&
	       leader->slope.high - leader->slope.low <= 2 * TOLERANCE;
}
