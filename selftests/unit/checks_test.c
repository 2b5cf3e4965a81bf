// SPDX-License-Identifier: GPL-2.0
/* Rate-limited load and spin-waits are found, and what only resembles them is left alone. */
#include <glib.h>

#include "plan/load.h"
#include "plan/spin.h"

#define SEEDS 200

static const struct target line;

struct model {
	double slope;		/* that the experiments claim */
	double loss;		/* per unit of slowdown */
	double busy;
	double noise;
};

/* One window in 30 meets a stalled machine. */
static double noisy(GRand *random, double value, double noise)
{
	double stall = g_rand_int_range(random, 0, 30) ? 1 : 2;

	return value * stall * (1 + g_rand_double_range(random, -noise, noise));
}

static unsigned int count_limited(struct model model, unsigned int pairs)
{
	unsigned int found = 0;

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct load *load = load_new();

		for (unsigned int i = 0; i < pairs; i++) {
			unsigned int speedup = g_rand_int_range(random, 5, 101);
			double sped = 1 - model.slope * speedup / 100;
			double slowed = 1 + model.loss * LOAD_CHECK_PERCENT / 100;

			load_note_baseline(load, noisy(random, 1, model.noise), model.busy);
			found += load_note_check(load, noisy(random, slowed, model.noise));
			load_note_experiment(load, &(struct choice){ &line, true, speedup, 0 },
					     noisy(random, sped, model.noise));
		}
		load_free(load);
	}
	return found;
}

static void test_open_loop_is_found_once(void)
{
	g_assert_cmpuint(count_limited((struct model){ 0.4, 0, 0.5, 0.01 }, 200), ==, SEEDS);
}

static void test_closed_loops_are_left_alone(void)
{
	const struct model models[] = {
		{ 0.4, 1, 1, 0.2 },		/* saturated, on a noisy machine */
		{ 0.2, 0.2, 0.2, 0.05 },	/* mostly think time */
		{ 0.15, 0.15, 8, 0.03 },	/* the same, in many threads */
		{ 0, 0.02, 1, 0.02 },		/* a sleeper beside an unrelated hot thread */
	};

	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		g_assert_cmpuint(count_limited(models[i], 500), ==, 0);
}

static void test_checks_become_seldom(void)
{
	struct load *load = load_new();

	load_note_baseline(load, 1, 1);
	g_assert_cmpfloat(load_check_share(load), ==, LOAD_EAGER_SHARE);
	for (int i = 0; i < 6; i++) {
		load_note_experiment(load, &(struct choice){ &line, true, 50, 0 }, 0.8);
		load_note_check(load, 1.25);
	}
	g_assert_cmpfloat(load_check_share(load), <, 0.05);
	g_assert_cmpfloat(load_check_share(load), >, 0);
	load_free(load);
}

/* @held: the share of the visits that the line's pauses hold back, while it runs on. */
static unsigned int count_waiting(double held, double lag)
{
	unsigned int found = 0;

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct spin spin = { 0 };

		for (unsigned int i = 0; i < 100; i++) {
			unsigned int speedup = i % 3 ? g_rand_int_range(random, 5, 96) : 0;
			struct spin_window window = {
				.speedup = speedup,
				.real_ns = 100000000,
				.selected_ns = noisy(random, 40e6 - 4e5 * lag * speedup, 0.1),
				.selected_samples = 40,
				.visits = (uint64_t)(1000 - 10 * held * speedup),
			};

			found += spin_observe(&spin, &window);
		}
	}
	return found;
}

static void test_only_a_wait_is_marked(void)
{
	g_assert_cmpuint(count_waiting(1, 0), >=, SEEDS - 2);
	/* In a wait of a few samples, much of the debt is not yet paid when the wait ends. */
	g_assert_cmpuint(count_waiting(1, 0.55), >=, SEEDS - 2);
	g_assert_cmpuint(count_waiting(0, 0), ==, 0);
	g_assert_cmpuint(count_waiting(0.5, 0), ==, 0);
}

static bool overdue_marks(uint64_t selected_ns)
{
	struct spin_window control = { 0, false, 1000, 800, 80, 20 };
	struct spin_window late = { 100, true, 5000, selected_ns, 500, 0 };
	struct spin spin = { 0 };

	spin_observe(&spin, &control);
	for (int i = 0; i < 3; i++)
		spin_observe(&spin, &late);
	return spin.waiting;
}

static void test_deadlines_count_only_if_spent_in_the_line(void)
{
	g_assert_true(overdue_marks(4900));
	g_assert_false(overdue_marks(300));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/load/open-loop", test_open_loop_is_found_once);
	g_test_add_func("/load/closed-loops", test_closed_loops_are_left_alone);
	g_test_add_func("/load/checks-become-seldom", test_checks_become_seldom);
	g_test_add_func("/spin/only-a-wait", test_only_a_wait_is_marked);
	g_test_add_func("/spin/deadlines", test_deadlines_count_only_if_spent_in_the_line);
	return g_test_run();
}
