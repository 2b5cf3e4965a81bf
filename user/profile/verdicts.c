// SPDX-License-Identifier: GPL-2.0
#include "profile/verdicts.h"

static struct spin_verdict *verdict_at(const struct profile *profile, uint32_t index)
{
	return &g_array_index(profile->spin_verdicts, struct spin_verdict, index);
}

void run_verdicts_add_spin_wait(struct run_verdicts *verdicts, struct profile *profile,
				uint32_t target)
{
	struct spin_verdict verdict = { .target = target, .run = profile->runs->len - 1 };

	verdicts->spin_waits = verdicts->spin_waits ?: g_hash_table_new(NULL, NULL);
	if (g_hash_table_contains(verdicts->spin_waits, GUINT_TO_POINTER(target)))
		return;
	g_array_append_val(profile->spin_verdicts, verdict);
	g_hash_table_insert(verdicts->spin_waits, GUINT_TO_POINTER(target),
			    GUINT_TO_POINTER(profile->spin_verdicts->len));
	verdicts->nr_new_spin_waits++;
	if (g_hash_table_add(profile->waiting, profile->targets->pdata[target]))
		g_ptr_array_add(profile->spin_waits, profile->targets->pdata[target]);
}

void run_verdicts_note_visits(struct run_verdicts *verdicts, struct profile *profile,
			      const struct count *visits, size_t nr_visits)
{
	for (size_t i = 0; i < nr_visits; i++)
		point_set_add(&verdicts->counted, visits[i].id);
	for (; verdicts->nr_new_spin_waits; verdicts->nr_new_spin_waits--)
		verdict_at(profile, profile->spin_verdicts->len - verdicts->nr_new_spin_waits)
			->points = verdicts->counted;
}

/* A target's time in the last run. */
struct waiting {
	double total_ns;
	double waiting_ns;
	uint32_t own_verdict;		/* as in struct experiment, like the next */
	uint32_t callee_verdict;
};

static struct waiting *waiting_of(GHashTable *all, uint32_t number)
{
	struct waiting *waiting = g_hash_table_lookup(all, GUINT_TO_POINTER(number));

	if (!waiting) {
		waiting = g_new0(struct waiting, 1);
		g_hash_table_insert(all, GUINT_TO_POINTER(number), waiting);
	}
	return waiting;
}

static struct waiting *waiting_of_target(GHashTable *all, struct profile *profile, uint32_t target)
{
	return waiting_of(all, stack_index_add(profile->stacks, profile->targets->pdata[target]));
}

/* A caller of a spin-wait waits too, but its other callees don't. */
static void add_stack(GHashTable *all, struct stack stack, double ns)
{
	uint32_t verdict = 0;

	for (uint32_t i = 0; wait_is_in_call(stack.wait) && i < stack.count; i++) {
		struct waiting *waiting = waiting_of(all, stack.entries[i].target);

		verdict = verdict ?: waiting->own_verdict;
		waiting->total_ns += ns;
		waiting->waiting_ns += verdict ? ns : 0;
		waiting->callee_verdict = waiting->callee_verdict ?: verdict;
	}
}

static void mark_spin_waits(const struct run_verdicts *verdicts, struct profile *profile)
{
	g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct call_count *counts = call_tree_counts(profile->tree);
	uint32_t end = profile->spin_verdicts->len;
	const struct run *run = profile_last_run(profile);

	for (uint32_t i = end - g_hash_table_size(verdicts->spin_waits); i < end; i++)
		waiting_of_target(all, profile, verdict_at(profile, i)->target)->own_verdict = i + 1;
	for (uint32_t i = run->counts.first; !run->is_guided && i < run->counts.end; i++)
		add_stack(all, stack_index_list(profile->stacks, counts[i].node),
			  (double)counts[i].ns);
	for (uint32_t i = run->experiments.first; i < run->experiments.end; i++) {
		struct experiment *experiment = profile_experiment(profile, i);
		const struct waiting *waiting = waiting_of_target(all, profile, experiment->target);

		experiment->spin_verdict = waiting->own_verdict;
		if (!waiting->own_verdict && 2 * waiting->waiting_ns > waiting->total_ns)
			experiment->spin_verdict = waiting->callee_verdict;
	}
}

/* A run that is rate-limited measured only its load, so its visits are dropped. */
static void weigh_visits(const struct run_verdicts *verdicts, struct profile *profile,
			 const struct experiment *experiment)
{
	for (uint32_t i = experiment->visits.first; i < experiment->visits.end; i++) {
		struct count *visits = &g_array_index(profile->visits, struct count, i);

		if (point_set_has(&verdicts->rate_limited, visits->id))
			visits->value = 0;
		else if (verdicts->checks_rates &&
			 !point_set_has(&verdicts->not_rate_limited, visits->id))
			profile->unchecked_experiments[visits->id]++;
		else
			profile->other_experiments[visits->id]++;
	}
}

static void drop_latencies(const struct run_verdicts *verdicts, struct profile *profile,
			   struct experiment *experiment)
{
	struct latency *all = (struct latency *)profile->latencies->data;
	uint32_t end = experiment->latencies.first;

	for (uint32_t i = end; i < experiment->latencies.end; i++)
		if (!point_set_has(&verdicts->untrusted_latencies, all[i].point))
			all[end++] = all[i];
	experiment->latencies.end = end;
}

void run_verdicts_apply(struct run_verdicts *verdicts, struct profile *profile)
{
	struct index_span experiments = profile_last_run(profile)->experiments;

	for (uint32_t i = experiments.first; i < experiments.end; i++) {
		weigh_visits(verdicts, profile, profile_experiment(profile, i));
		drop_latencies(verdicts, profile, profile_experiment(profile, i));
	}
	for (uint32_t point = 0; point < profile->points->len; point++) {
		profile->limited_runs[point] += point_set_has(&verdicts->rate_limited, point);
		profile->untrusted_runs[point] += point_set_has(&verdicts->untrusted_latencies, point);
	}
	if (verdicts->spin_waits)
		mark_spin_waits(verdicts, profile);
	run_verdicts_clear(verdicts);
}

void run_verdicts_clear(struct run_verdicts *verdicts)
{
	g_clear_pointer(&verdicts->spin_waits, g_hash_table_unref);
	*verdicts = (struct run_verdicts){ 0 };
}

void profile_note_mixed_spin_waits(struct profile *profile)
{
	for (uint32_t i = 0; profile->spin_waits->len && i < profile->experiments->len; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);
		const struct target *target = profile->targets->pdata[experiment->target];
		g_autofree char *name = NULL;

		if (!experiment->speedup || experiment->spin_verdict ||
		    !g_hash_table_contains(profile->waiting, target))
			continue;
		name = target_spelling(target);
		profile_note(profile, "%s was a spin-wait in only some runs. %s", name,
			     "Its gains are those of the others.");
	}
}
