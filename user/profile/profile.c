// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"

/* Unchecked runs may have up to one part in this many of a point's experiments. */
#define UNCHECKED_PARTS	10
/* A run is compared with this many of its command's latest builds. */
#define MAX_BUILDS	256

struct cohort {
	uint32_t number;
	struct builds *builds;
};

struct profile *profile_new(void)
{
	struct profile *profile = g_new(struct profile, 1);

	*profile = (struct profile){
		.runs = g_array_new(FALSE, FALSE, sizeof(struct run)),
		.experiments = g_array_new(FALSE, FALSE, sizeof(struct experiment)),
		.visits = g_array_new(FALSE, FALSE, sizeof(struct count)),
		.latencies = g_array_new(FALSE, FALSE, sizeof(struct latency)),
		.buckets = g_array_new(FALSE, FALSE, sizeof(struct count)),
		.samples = g_array_new(FALSE, FALSE, sizeof(struct count)),
		.totals = g_array_new(FALSE, FALSE, sizeof(struct count)),
		.tree = call_tree_new(),
		.targets = g_ptr_array_new_with_free_func(g_free),
		.points = g_ptr_array_new(),
		.spin_waits = g_ptr_array_new(),
		.spin_verdicts = g_array_new(FALSE, FALSE, sizeof(struct spin_verdict)),
		.builds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
		.waiting = g_hash_table_new(target_hash, target_equal),
		.notes = g_ptr_array_new(),
		.strings = g_string_chunk_new(4096),
		.target_numbers = g_hash_table_new(target_hash, target_equal),
		.point_numbers = g_hash_table_new(g_str_hash, g_str_equal),
		.cohort_numbers = g_hash_table_new(g_str_hash, g_str_equal),
		.whole_commands = g_hash_table_new(g_str_hash, g_str_equal),
		.noted = g_hash_table_new(g_str_hash, g_str_equal),
	};
	profile->stacks = stack_index_new(profile->tree);
	return profile;
}

void profile_free(struct profile *profile)
{
	g_array_unref(profile->runs);
	g_array_unref(profile->experiments);
	g_array_unref(profile->visits);
	g_array_unref(profile->latencies);
	g_array_unref(profile->buckets);
	g_array_unref(profile->samples);
	g_array_unref(profile->totals);
	stack_index_free(profile->stacks);
	call_tree_free(profile->tree);
	g_ptr_array_unref(profile->targets);
	g_ptr_array_unref(profile->points);
	g_ptr_array_unref(profile->spin_waits);
	g_array_unref(profile->spin_verdicts);
	g_hash_table_unref(profile->builds);
	g_hash_table_unref(profile->waiting);
	g_ptr_array_unref(profile->notes);
	g_hash_table_unref(profile->target_numbers);
	g_hash_table_unref(profile->point_numbers);
	g_hash_table_unref(profile->cohort_numbers);
	g_hash_table_unref(profile->whole_commands);
	g_hash_table_unref(profile->noted);
	g_string_chunk_free(profile->strings);
	g_free(profile);
}

char *profile_intern(struct profile *profile, const char *text)
{
	return text ? g_string_chunk_insert_const(profile->strings, text) : NULL;
}

/* The number that @numbers has for @key, which becomes @fresh if it had none. */
static uint32_t number_for(GHashTable *numbers, void *key, uint32_t fresh)
{
	void *number;

	if (g_hash_table_lookup_extended(numbers, key, NULL, &number))
		return GPOINTER_TO_UINT(number);
	g_hash_table_insert(numbers, key, GUINT_TO_POINTER(fresh));
	return fresh;
}

uint32_t profile_target_number(struct profile *profile, const struct target *target)
{
	struct target *copy;
	void *number;

	if (g_hash_table_lookup_extended(profile->target_numbers, target, NULL, &number))
		return GPOINTER_TO_UINT(number);
	copy = target_copy(target);
	g_ptr_array_add(profile->targets, copy);
	return number_for(profile->target_numbers, copy, profile->targets->len - 1);
}

uint32_t profile_point_number(struct profile *profile, const char *name)
{
	char *copy = profile_intern(profile, name);
	uint32_t number = number_for(profile->point_numbers, copy, profile->points->len);

	if (number == profile->points->len)
		g_ptr_array_add(profile->points, copy);
	return number;
}

const char *profile_command_key(struct profile *profile, const char *program, unsigned int digest,
				const char *whole)
{
	/* The digest covers the folder as it was typed, and `attach` stores the real one. */
	g_autofree char *name = g_path_get_basename(program);
	g_autofree char *text = g_strdup_printf("%u %s", digest, name);
	char *key = profile_intern(profile, text);
	const char *first = g_hash_table_lookup(profile->whole_commands, key);

	if (whole && !first)
		g_hash_table_insert(profile->whole_commands, key, profile_intern(profile, whole));
	return whole && first && !g_str_equal(whole, first) ? whole : key;
}

void profile_add_run(struct profile *profile, const char *command)
{
	uint32_t nr_counts = call_tree_size(profile->tree).counts;
	struct run run = {
		.cohort = profile->runs->len,
		.end_to_end = command,
		.kept_share = 1,
		.experiments = { profile->experiments->len, profile->experiments->len },
		.samples = { profile->samples->len, profile->samples->len },
		.counts = { nr_counts, nr_counts },
		.totals = { profile->totals->len, profile->totals->len },
	};

	if (command)
		run.cohort = number_for(profile->cohort_numbers, profile_intern(profile, command),
					run.cohort);
	g_array_append_val(profile->runs, run);
}

void profile_add_experiment(struct profile *profile, const struct experiment *experiment,
			    const struct count *visits, size_t nr_visits)
{
	struct experiment copy = *experiment;

	if (!nr_visits)
		return;
	copy.visits = (struct index_span){ profile->visits->len, profile->visits->len + nr_visits };
	copy.latencies = (struct index_span){ profile->latencies->len, profile->latencies->len };
	g_array_append_vals(profile->visits, visits, nr_visits);
	g_array_append_val(profile->experiments, copy);
	profile_last_run(profile)->experiments.end++;
}

void profile_add_latency(struct profile *profile, const struct latency *latency)
{
	g_array_append_vals(profile->latencies, latency, 1);
	profile_experiment(profile, profile->experiments->len - 1)->latencies.end++;
}

void profile_add_samples(struct profile *profile, uint32_t target, uint64_t count)
{
	struct count samples = { target, count };

	g_array_append_val(profile->samples, samples);
	profile_last_run(profile)->samples.end++;
}

void profile_add_total(struct profile *profile, uint32_t target, uint64_t count)
{
	struct count total = { target, count };

	g_array_append_val(profile->totals, total);
	profile_last_run(profile)->totals.end++;
}

void profile_count_totals(struct profile *profile)
{
	const struct call_count *counts = call_tree_counts(profile->tree);
	struct index_span own = profile_last_run(profile)->counts;
	struct index_span tried = profile_last_run(profile)->experiments;
	/* From the index's numbers to one more than the places of the totals. */
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

	for (uint32_t i = tried.first; i < tried.end; i++) {
		uint32_t target = profile_experiment(profile, i)->target;
		void *key = GUINT_TO_POINTER(stack_index_add(profile->stacks,
							     profile->targets->pdata[target]));

		if (g_hash_table_contains(places, key))
			continue;
		profile_add_total(profile, target, 0);
		g_hash_table_insert(places, key, GUINT_TO_POINTER(profile->totals->len));
	}
	for (uint32_t i = own.first; i < own.end; i++) {
		struct stack stack = stack_index_list(profile->stacks, counts[i].node);

		if (!wait_is_in_call(stack.wait))
			continue;
		for (uint32_t j = 0; j < stack.count; j++) {
			void *key = GUINT_TO_POINTER(stack.entries[j].target);
			unsigned int place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));

			if (place)
				g_array_index(profile->totals, struct count, place - 1).value +=
					counts[i].samples;
		}
	}
}

static void clear_cohort(void *cohort)
{
	builds_free(((struct cohort *)cohort)->builds);
}

void profile_settle_cohort(struct profile *profile, struct builds *builds)
{
	struct run *run = profile_last_run(profile);
	GArray *cohorts = g_hash_table_lookup(profile->builds, GUINT_TO_POINTER(run->cohort));
	struct cohort fresh = { profile->runs->len - 1, builds };
	const char *rebuilt = NULL;

	if (!cohorts) {
		cohorts = g_array_new(FALSE, FALSE, sizeof(struct cohort));
		g_array_set_clear_func(cohorts, clear_cohort);
		g_hash_table_insert(profile->builds, GUINT_TO_POINTER(run->cohort), cohorts);
	}
	for (unsigned int i = cohorts->len; i-- > 0 && cohorts->len - i <= MAX_BUILDS;) {
		const struct cohort *cohort = &g_array_index(cohorts, struct cohort, i);
		const char *difference = builds_difference(builds, cohort->builds);

		if (!difference) {
			run->cohort = cohort->number;
			builds_join(cohort->builds, builds);
			builds_free(builds);
			return;
		}
		rebuilt = rebuilt ?: difference;
	}
	run->cohort = fresh.number;
	g_array_append_val(cohorts, fresh);
	if (rebuilt)
		profile_note(profile, "The end-to-end runs are of different builds of %s. %s", rebuilt,
			     "Each build is compared only with its own runs at 0%.");
}

bool profile_rate_is_unchecked(const struct profile *profile, uint32_t point)
{
	uint64_t unchecked = profile->unchecked_experiments[point];

	return unchecked * UNCHECKED_PARTS > unchecked + profile->other_experiments[point];
}

bool profile_was_waiting(const struct profile *profile, const struct experiment *experiment,
			 uint32_t point)
{
	const struct spin_verdict *verdicts = (const void *)profile->spin_verdicts->data;

	return experiment->spin_verdict &&
	       point_set_has(&verdicts[experiment->spin_verdict - 1].points, point);
}

bool profile_has_verdicts(const struct profile *profile)
{
	for (size_t point = 0; point < PROFILE_MAX_POINTS; point++) {
		if (profile->limited_runs[point])
			return true;
	}
	return profile->spin_waits->len;
}

bool profile_follows_paths(const struct profile *profile)
{
	for (size_t i = 0; i < profile->runs->len; i++)
		if (profile_run(profile, i)->follows_paths)
			return true;
	return false;
}

bool profile_has_no_pause_run(const struct profile *profile)
{
	for (size_t i = 0; i < profile->runs->len; i++)
		if (profile_run(profile, i)->no_pause)
			return true;
	return false;
}

void profile_note(struct profile *profile, const char *format, ...)
{
	va_list arguments;
	char *text, *note;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	note = profile_intern(profile, text);
	g_free(text);
	if (g_hash_table_add(profile->noted, note))
		g_ptr_array_add(profile->notes, note);
}

uint64_t profile_visits(const struct profile *profile, const struct experiment *experiment,
			uint32_t point)
{
	for (size_t i = experiment->visits.first; i < experiment->visits.end; i++) {
		const struct count *visits = &g_array_index(profile->visits, struct count, i);

		if (visits->id == point)
			return visits->value;
	}
	return 0;
}

const struct latency *profile_latency(const struct profile *profile,
				      const struct experiment *experiment, uint32_t point)
{
	for (size_t i = experiment->latencies.first; i < experiment->latencies.end; i++) {
		struct latency *latency = &g_array_index(profile->latencies, struct latency, i);

		if (latency->point == point)
			return latency;
	}
	return NULL;
}
