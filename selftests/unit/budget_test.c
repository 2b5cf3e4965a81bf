// SPDX-License-Identifier: GPL-2.0
/* The bound on slowdown, against a millisecond-by-millisecond record of the time lost. */
#include <glib.h>

#include "plan/budget.h"
#include "slowdown.h"

#define RUN_MS	60000

struct run {
	struct budget budget;
	double probe_share;
	uint64_t now_ms;
	double lost_ns[RUN_MS];
};

/* The pauses all come at the end, or all at the start, whichever @late says. */
static void pass(struct run *run, uint64_t length_ms, uint64_t paused_ns, bool late)
{
	uint64_t left_ns = paused_ns;

	for (uint64_t i = 0; i < length_ms; i++) {
		uint64_t at = run->now_ms + (late ? length_ms - 1 - i : i);
		uint64_t part_ns = MIN(left_ns, NS_PER_MS);

		left_ns -= part_ns;
		if (at < RUN_MS)
			run->lost_ns[at] = (double)part_ns + run->probe_share * NS_PER_MS;
	}
	run->now_ms += length_ms;
	budget_charge(&run->budget, run->now_ms * NS_PER_MS, paused_ns,
		      (uint64_t)(run->probe_share * (double)(length_ms * NS_PER_MS)));
}

/* What the probes leave changes meanwhile, so the experiment is fitted anew after each rest. */
static bool await_room(struct run *run, struct coz_experiment *experiment, bool may_lower)
{
	const struct coz_experiment wanted = *experiment;

	while (run->now_ms < RUN_MS && budget_fit(&run->budget, experiment, may_lower)) {
		if (budget_admits(&run->budget, budget_worst_case(experiment)))
			return true;
		pass(run, 200, 0, false);
		*experiment = wanted;
	}
	return false;
}

static void try_experiment(struct run *run, GRand *random)
{
	uint64_t length_ns = g_rand_int_range(random, 20, 400) * NS_PER_MS, length_ms;
	struct coz_experiment experiment = {
		.speedup = g_rand_int_range(random, 0, 21) * (COZ_SPEEDUP_SCALE / 20),
		.length_ns = length_ns,
		.deadline_ns = 5 * length_ns,
	};
	uint32_t wanted = experiment.speedup;
	bool may_lower = g_rand_boolean(random);

	if (!await_room(run, &experiment, may_lower)) {
		pass(run, 50, 0, false);
		return;
	}
	g_assert_true(experiment.speedup == wanted || (may_lower && experiment.speedup < wanted));
	g_assert_cmpuint(experiment.deadline_ns, >=, 2 * length_ns);
	length_ms = (g_rand_boolean(random) ? experiment.deadline_ns : length_ns) / NS_PER_MS;
	pass(run, length_ms, length_ms * NS_PER_MS * experiment.speedup / COZ_SPEEDUP_SCALE,
	     g_rand_boolean(random));
}

static void test_no_span_exceeds_the_bound(void)
{
	for (uint32_t seed = 0; seed < 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autofree struct run *run = g_new0(struct run, 1);
		double percent = g_rand_double_range(random, 1, 50);

		budget_init(&run->budget, percent);
		run->probe_share = g_rand_double_range(random, 0, percent / 300);
		pass(run, 50, 0, false);
		while (run->now_ms < RUN_MS)
			try_experiment(run, random);
		g_assert_cmpfloat(worst_slowdown(run->lost_ns, RUN_MS), <=, percent * 1.0001);
		/* Resting for ever would keep the bound too. */
		g_assert_cmpfloat(worst_slowdown(run->lost_ns, RUN_MS), >, percent / 2);
	}
}

static void test_costly_probes_leave_only_baselines(void)
{
	struct coz_experiment experiment = { .length_ns = NS_PER_MS, .deadline_ns = NS_PER_SECOND };
	struct budget budget;

	budget_init(&budget, 5);
	budget_charge(&budget, NS_PER_SECOND, 0, 100 * NS_PER_MS);
	g_assert_cmpuint(budget_capacity(&budget), ==, 0);
	g_assert_true(budget_fit(&budget, &experiment, true));
	experiment.speedup = COZ_SPEEDUP_SCALE / 2;
	g_assert_false(budget_fit(&budget, &experiment, true));
	budget_charge(&budget, 3600 * NS_PER_SECOND, 0, 0);
	g_assert_true(budget_fit(&budget, &experiment, false));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/budget/no-span-exceeds-the-bound", test_no_span_exceeds_the_bound);
	g_test_add_func("/budget/costly-probes", test_costly_probes_leave_only_baselines);
	return g_test_run();
}
