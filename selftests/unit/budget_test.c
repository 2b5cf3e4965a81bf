// SPDX-License-Identifier: GPL-2.0
/* The bound on slowdown, against a millisecond-by-millisecond record of the time lost. */
#include <glib.h>

#include "plan/budget.h"
#include "slowdown.h"

#define RUN_MS	60000

struct run {
	struct budget budget;
	uint64_t now_ms;
	double lost_ns[RUN_MS];
};

/* The loss all comes at the end, or all at the start, whichever @late says. */
static void pass(struct run *run, uint64_t length_ms, uint64_t lost_ns, bool late)
{
	uint64_t left_ns = lost_ns;

	for (uint64_t i = 0; i < length_ms; i++) {
		uint64_t at = run->now_ms + (late ? length_ms - 1 - i : i);
		uint64_t part_ns = MIN(left_ns, NS_PER_MS);

		left_ns -= part_ns;
		if (at < RUN_MS)
			run->lost_ns[at] = (double)part_ns;
	}
	run->now_ms += length_ms;
	budget_charge(&run->budget, run->now_ms * NS_PER_MS,
		      (struct budget_cost){ .passing_ns = lost_ns });
}

static void try_experiment(struct run *run, GRand *random)
{
	uint64_t length_ns = g_rand_int_range(random, 20, 400) * NS_PER_MS, length_ms;
	struct coz_experiment experiment = {
		.speedup = g_rand_int_range(random, 0, 21) * BUDGET_STEP,
		.deadline_ns = PACE_DEADLINE_FACTOR * length_ns,
	};
	uint32_t wanted = experiment.speedup;
	uint32_t lowest = g_rand_boolean(random) ? wanted : MIN(wanted, BUDGET_STEP);
	uint64_t asked_ms = run->now_ms;
	double share;

	if (!budget_fit(&run->budget, &experiment, lowest, 1)) {
		pass(run, 50, 0, false);
		return;
	}
	while (!budget_is_due(&run->budget) ||
	       !budget_admits(&run->budget, budget_need(&run->budget, &experiment))) {
		pass(run, 200, 0, false);
		g_assert_cmpuint(run->now_ms - asked_ms, <, SPAN_MS + 500);
	}
	g_assert_cmpuint(experiment.speedup, <=, wanted);
	g_assert_cmpuint(experiment.speedup, >=, lowest);
	length_ms = (g_rand_boolean(random) ? length_ns * 5 / 4 : length_ns) / NS_PER_MS;
	share = MIN(run->budget.overhead + (double)experiment.speedup / COZ_SPEEDUP_SCALE, 1);
	pass(run, length_ms, (uint64_t)(share * (double)(length_ms * NS_PER_MS)),
	     g_rand_boolean(random));
}

static void test_no_span_exceeds_the_bound(void)
{
	for (uint32_t seed = 0; seed < 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autofree struct run *run = g_new0(struct run, 1);
		double percent = g_rand_double_range(random, 2, 50);

		budget_init(&run->budget, percent);
		run->budget.overhead = g_rand_double_range(random, 0, 0.7);
		while (run->now_ms < RUN_MS)
			try_experiment(run, random);
		g_assert_cmpfloat(worst_slowdown(run->lost_ns, RUN_MS), <=, percent * 1.0001);
		/* Waiting for ever would keep the bound too. */
		g_assert_cmpfloat(worst_slowdown(run->lost_ns, RUN_MS), >, percent / 2);
	}
}

static void test_a_cost_is_paid_off_before_the_next(void)
{
	g_autofree struct run *run = g_new0(struct run, 1);

	budget_init(&run->budget, 25);
	g_assert_true(budget_is_due(&run->budget));
	pass(run, 400, 400 * NS_PER_MS, false);
	pass(run, 1000, 0, false);
	g_assert_false(budget_is_due(&run->budget));
	pass(run, 200, 0, false);
	g_assert_true(budget_is_due(&run->budget));
}

static void test_a_standing_cost_leaves_less_for_experiments(void)
{
	struct coz_experiment experiment = { .speedup = BUDGET_STEP, .deadline_ns = NS_PER_SECOND };
	struct budget budget;

	budget_init(&budget, 5);
	budget_charge(&budget, NS_PER_SECOND, (struct budget_cost){ .passing_ns = NS_PER_SECOND });
	g_assert_cmpuint(budget_room(&budget), ==, 0);
	g_assert_true(budget_fit(&budget, &experiment, BUDGET_STEP, 1));
	budget_charge(&budget, NS_PER_SECOND, (struct budget_cost){ .standing_ns = NS_PER_SECOND });
	g_assert_false(budget_fit(&budget, &experiment, BUDGET_STEP, 1));
	budget_charge(&budget, 3600 * NS_PER_SECOND, (struct budget_cost){ 0 });
	g_assert_true(budget_fit(&budget, &experiment, BUDGET_STEP, 1));
}

static void test_a_window_of_over_10_s_fits_at_a_low_speedup(void)
{
	struct coz_experiment experiment;
	struct pace pace = { 0 };
	struct budget budget;

	for (int i = 0; i < 10; i++)
		pace_observe(&pace, 0, 1, 6 * NS_PER_SECOND);
	g_assert_true(pace_choose(&pace, 0, &experiment));
	experiment.speedup = COZ_SPEEDUP_SCALE / 2;
	budget_init(&budget, 10);
	g_assert_true(budget_fit(&budget, &experiment, BUDGET_STEP, 1));
	g_assert_cmpuint(experiment.speedup, ==, BUDGET_STEP);
	g_assert_true(budget_admits(&budget, budget_need(&budget, &experiment)));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/budget/no-span-exceeds-the-bound", test_no_span_exceeds_the_bound);
	g_test_add_func("/budget/spread", test_a_cost_is_paid_off_before_the_next);
	g_test_add_func("/budget/standing-cost", test_a_standing_cost_leaves_less_for_experiments);
	g_test_add_func("/budget/rare-point", test_a_window_of_over_10_s_fits_at_a_low_speedup);
	return g_test_run();
}
