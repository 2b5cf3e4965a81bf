// SPDX-License-Identifier: GPL-2.0
#include "analysis/strata.h"

#define MIN_BASELINES 3

struct tally {
	unsigned int baselines;
	GArray *group;
};

/* @tallies, by line, is zeros before and after. */
static void divide_run(struct strata *strata, const struct profile *profile, struct index_span run,
		       struct tally *tallies)
{
	for (uint32_t i = run.first; i < run.end; i++)
		tallies[profile_experiment(profile, i)->target].baselines +=
			!profile_experiment(profile, i)->speedup;
	for (uint32_t i = run.first; i < run.end; i++) {
		struct tally *tally = &tallies[profile_experiment(profile, i)->target];

		if (tally->baselines < MIN_BASELINES)
			continue;
		if (!tally->group) {
			tally->group = g_array_new(FALSE, FALSE, sizeof(i));
			g_ptr_array_add(strata->groups, tally->group);
		}
		g_array_append_val(tally->group, i);
		strata->holds[i] = true;
	}
	for (uint32_t i = run.first; i < run.end; i++)
		tallies[profile_experiment(profile, i)->target] = (struct tally){ 0 };
}

void strata_init(struct strata *strata, const struct profile *profile, const GPtrArray *runs)
{
	g_autofree struct tally *tallies = g_new0(struct tally, profile->targets->len);

	strata->groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	strata->holds = g_new0(bool, profile->experiments->len);
	for (unsigned int i = 0; i < runs->len; i++) {
		const struct run *run = runs->pdata[i];

		if (run->baselines_by_line)
			divide_run(strata, profile, run->experiments, tallies);
	}
}

void strata_clear(struct strata *strata)
{
	g_ptr_array_unref(strata->groups);
	g_free(strata->holds);
}
