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
	struct path_makeup path;
	bool spins;		/* and does so the less for being slowed */
};

/* One window in 30 meets a stalled machine. */
static double noisy(GRand *random, double value, double noise)
{
	double stall = g_rand_int_range(random, 0, 30) ? 1 : 2;

	return value * stall * (1 + g_rand_double_range(random, -noise, noise));
}

static struct load_window window_of(double period, double busy)
{
	return (struct load_window){ .period = period, .busy = busy, .length_ns = 1e8 };
}

static void add_round(struct load *load, struct model model, GRand *random)
{
	struct load_window control = window_of(noisy(random, 1, model.noise), model.busy), check;
	unsigned int percent, speedup = 50;
	double slowed, work = 1;

	load_note_baseline(load, &control);
	percent = load_check_percent(load);
	slowed = noisy(random, 1 + model.loss * percent / 100, model.noise);
	if (model.spins)
		work = slowed / (1 + percent / 100.0);
	check = window_of(slowed, model.busy * work / slowed);
	load_note_check(load, &check, percent);
	load_note_experiment(load, &(struct choice){ &line, true, .speedup = speedup },
			     noisy(random, 1 - model.slope * speedup / 100, model.noise));
}

static unsigned int count_verdicts(struct model model, unsigned int pairs, enum load_verdict verdict)
{
	unsigned int found = 0;

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct load *load = load_new();

		load_note_path(load, model.path, true);
		for (unsigned int i = 0; i < pairs; i++)
			add_round(load, model, random);
		found += load_verdict(load) == verdict;
		load_free(load);
	}
	return found;
}

#define SLEEPS(share)	{ true, .cpu = 1 - (share), .timed = (share), .paced = (share) }

static void test_open_loops_are_found(void)
{
	const struct model models[] = {
		{ 0.4, 0, 0.5, .noise = 0.01 },				/* with no path */
		{ 0.4, 0, 0.45, 0.01, .path = SLEEPS(0.55) },		/* a loop on a timer */
		{ 0.4, 0, 0.5, 0.01, .path = SLEEPS(1) },		/* a timer in a thread of its own */
		{ 0.4, 0, 1, 0.01, .path = SLEEPS(0), .spins = true },	/* a spin that has no name */
	};

	for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
		g_assert_cmpuint(count_verdicts(models[i], 200, LOAD_LIMITED), ==, SEEDS);
		/* Only a check that meets a stall may speak for it, until others outweigh it. */
		g_assert_cmpuint(count_verdicts(models[i], 3, LOAD_NOT_LIMITED), <=, SEEDS / 20);
	}
}

static void test_closed_loops_are_cleared(void)
{
	const struct model models[] = {
		{ 0.4, 1, 1, .noise = 0.2 },				/* saturated, on a noisy machine */
		{ 0.2, 0.2, 0.2, .noise = 0.05 },			/* mostly think time */
		{ 0.15, 0.15, 8, .noise = 0.03 },			/* the same, in many threads */
		{ 0, 0.02, 1, .noise = 0.02 },				/* beside an unrelated hot thread */
		{ 0.4, 0.5, 0.5, 0.02, .path = SLEEPS(0.5) },
		{ 0.4, 0, 1, 0.02, .path = SLEEPS(0) },			/* its pauses fall beside the path */
		{ 0.4, -0.2, 1, 0.01, .path = SLEEPS(0), .spins = true }, /* they break up a convoy */
	};

	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		g_assert_cmpuint(count_verdicts(models[i], 300, LOAD_NOT_LIMITED), ==, SEEDS);
}

static void test_a_quiet_closed_loop_needs_few_checks(void)
{
	struct model busy = { 0.4, 1, 1, 0.01, .path = SLEEPS(0) };
	struct model sleeper = { 0.04, 0.06, 0.06, 0.002, .path = SLEEPS(0.94) };

	g_assert_cmpuint(count_verdicts(busy, 1, LOAD_NOT_LIMITED), >=, SEEDS * 9 / 10);
	g_assert_cmpuint(count_verdicts(sleeper, 6, LOAD_NOT_LIMITED), >=, SEEDS * 9 / 10);
}

static enum load_verdict verdict_of_path(struct path_makeup path, bool can_check)
{
	struct load *load = load_new();
	enum load_verdict verdict;

	load_note_path(load, path, can_check);
	verdict = load_verdict(load);
	load_free(load);
	return verdict;
}

static void test_the_path_decides_where_checks_cannot(void)
{
	const struct path_makeup busy = SLEEPS(0), sleeps = SLEEPS(0.1);
	const struct path_makeup polls = { true, .cpu = 1, .paced = 0.3 };
	const struct path_makeup quota = { true, 0.3, .throttled = 0.6, .timed = 0.1, .paced = 0.1 };

	g_assert_cmpint(verdict_of_path(busy, false), ==, LOAD_NOT_LIMITED);
	g_assert_cmpint(verdict_of_path(quota, false), ==, LOAD_NOT_LIMITED);
	g_assert_cmpint(verdict_of_path(busy, true), ==, LOAD_UNCHECKED);
	g_assert_cmpint(verdict_of_path(sleeps, false), ==, LOAD_UNCHECKED);
	g_assert_cmpint(verdict_of_path(polls, false), ==, LOAD_UNCHECKED);
	g_assert_cmpint(verdict_of_path((struct path_makeup){ 0 }, false), ==, LOAD_UNCHECKED);
}

static void test_checks_become_seldom_until_the_load_changes(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct model model = { 0.4, 0.5, 0.5, 0.001, .path = SLEEPS(0.5) };
	struct load_window baseline = window_of(1, 0.5);
	struct load *load = load_new();

	load_note_path(load, model.path, true);
	load_note_baseline(load, &baseline);
	g_assert_cmpfloat(load_check_share(load), ==, LOAD_EAGER_SHARE);
	for (int i = 0; i < 6; i++)
		add_round(load, model, random);
	g_assert_cmpfloat(load_check_share(load), <, 0.05);
	g_assert_cmpfloat(load_check_share(load), >, 0);
	model.loss = 0;
	add_round(load, model, random);
	g_assert_cmpfloat(load_check_share(load), ==, LOAD_EAGER_SHARE);
	for (int i = 0; i < 40; i++)
		add_round(load, model, random);
	g_assert_cmpint(load_verdict(load), ==, LOAD_LIMITED);
	load_free(load);
}

static void test_a_check_leaves_an_open_loop_slack(void)
{
	for (int used = 5; used <= 90; used += 5) {
		struct load_window baseline = window_of(1, used / 100.0);
		struct load *load = load_new();

		load_note_path(load, (struct path_makeup)SLEEPS(1 - used / 100.0), true);
		load_note_baseline(load, &baseline);
		g_assert_cmpuint(used * (100 + load_check_percent(load)), <, 100 * 100);
		load_free(load);
	}
}

static void note_baselines(struct load *load, double period, unsigned int count)
{
	struct load_window baseline = window_of(period, 0.5 / period);

	while (count--)
		load_note_baseline(load, &baseline);
}

/* A timer in a thread of its own: no experiment has claimed anything, and the path is all sleep. */
static void test_a_backlog_is_no_control_but_speaks_for_a_limit(void)
{
	const struct load_window unmoved = window_of(1, 0.5);
	struct load *load = load_new();

	load_note_path(load, (struct path_makeup)SLEEPS(0.99), true);
	for (int i = 0; i < 6; i++) {
		note_baselines(load, 1, 1);
		load_note_check(load, &unmoved, 50);
	}
	load_note_pauses(load);
	for (int i = 0; i < 10; i++) {
		note_baselines(load, 0.5, 1);
		g_assert_true(load_has_backlog(load));
		load_note_check(load, &unmoved, 50);
	}
	g_assert_cmpint(load_verdict(load), ==, LOAD_UNCHECKED);
	note_baselines(load, 1, 1);
	g_assert_cmpint(load_verdict(load), ==, LOAD_LIMITED);
	load_free(load);
}

static void test_a_lasting_change_of_rate_is_no_backlog(void)
{
	struct load *load = load_new();

	load_note_path(load, (struct path_makeup)SLEEPS(0.5), true);
	note_baselines(load, 1, 3);
	load_note_pauses(load);
	note_baselines(load, 0.5, 25);
	g_assert_false(load_has_backlog(load));
	load_free(load);
}

static void test_a_check_that_meets_a_quota_proves_nothing(void)
{
	struct load_window throttled = window_of(1.25, 0.4);
	struct load *load = load_new();

	throttled.was_throttled = true;
	load_note_path(load, (struct path_makeup)SLEEPS(0.5), true);
	note_baselines(load, 1, 8);
	load_note_check(load, &throttled, 50);
	g_assert_cmpint(load_verdict(load), ==, LOAD_UNCHECKED);
	g_assert_cmpuint(load_check_percent(load), ==, 25);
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
	g_test_add_func("/load/open-loops", test_open_loops_are_found);
	g_test_add_func("/load/closed-loops", test_closed_loops_are_cleared);
	g_test_add_func("/load/few-checks", test_a_quiet_closed_loop_needs_few_checks);
	g_test_add_func("/load/path-alone", test_the_path_decides_where_checks_cannot);
	g_test_add_func("/load/checks-become-seldom", test_checks_become_seldom_until_the_load_changes);
	g_test_add_func("/load/slack", test_a_check_leaves_an_open_loop_slack);
	g_test_add_func("/load/backlog", test_a_backlog_is_no_control_but_speaks_for_a_limit);
	g_test_add_func("/load/change-of-rate", test_a_lasting_change_of_rate_is_no_backlog);
	g_test_add_func("/load/quota", test_a_check_that_meets_a_quota_proves_nothing);
	g_test_add_func("/spin/only-a-wait", test_only_a_wait_is_marked);
	g_test_add_func("/spin/deadlines", test_deadlines_count_only_if_spent_in_the_line);
	return g_test_run();
}
