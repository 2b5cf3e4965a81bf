// SPDX-License-Identifier: GPL-2.0
/* The choice of lines and speedups. */
#include <glib.h>

#include "analysis/analysis.h"
#include "flat_tree.h"
#include "plan/pace.h"

#define SEEDS		20
#define DEFAULT_BLOCK	5
#define FIXED_BLOCK	3

static const struct target lines[] = {
	{ .name = "a.c", .line = 1 }, { .name = "a.c", .line = 2 }, { .name = "a.c", .line = 3 },
};

static struct call_tree *tree;

static struct planner *new_planner(uint32_t seed, const unsigned int *speedups, size_t count)
{
	struct planner *planner = planner_new(seed, speedups, count);

	planner_watch(planner, tree);
	return planner;
}

static void sample(struct planner *planner, const struct target *line)
{
	planner_note_sample(planner, flat_tree_count(tree, line));
}

/* Three samples in four are on the first line, and the rest on the second. */
static struct planner *sampled_planner(uint32_t seed, const unsigned int *speedups, size_t count)
{
	struct planner *planner = new_planner(seed, speedups, count);

	for (int i = 0; i < 1000; i++)
		sample(planner, &lines[i % 4 == 0]);
	return planner;
}

static struct choice next(struct planner *planner)
{
	struct choice choice;

	g_assert_true(planner_next(planner, &choice));
	g_assert_cmpuint(choice.speedup, <=, PLANNER_MAX_SPEEDUP);
	return choice;
}

/* Counts the block's speedups into @tried, and returns where its one baseline came. */
static int take_block(struct planner *planner, int size, int *tried)
{
	int baseline = -1;
	const struct target *line = NULL;

	for (int i = 0; i < size; i++) {
		struct choice choice = next(planner);

		g_assert_true(size == DEFAULT_BLOCK || !line || line == choice.target);
		line = choice.target;
		tried[choice.speedup]++;
		if (!choice.speedup) {
			g_assert_cmpint(baseline, ==, -1);
			baseline = i;
		}
	}
	g_assert_cmpint(baseline, >=, 0);
	return baseline;
}

static void test_default_speedups_are_mostly_half_with_baselines_near(void)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct planner *planner = sampled_planner(seed, NULL, 0);
		int tried[PLANNER_MAX_SPEEDUP + 1] = { 0 };
		int baseline_at[DEFAULT_BLOCK] = { 0 };

		for (int block = 0; block < 270; block++)
			baseline_at[take_block(planner, DEFAULT_BLOCK, tried)]++;
		g_assert_cmpint(tried[50], ==, 810);
		g_assert_cmpint(tried[90], ==, 180);
		for (int speedup = 5; speedup <= PLANNER_MAX_SPEEDUP; speedup += 5)
			g_assert_cmpint(tried[speedup], >=, 4);
		for (int i = 0; i < DEFAULT_BLOCK; i++)
			g_assert_cmpint(baseline_at[i], >, 30);
		planner_free(planner);
	}
}

static void test_fixed_line_matures_and_is_mostly_at_half(void)
{
	struct planner *planner = new_planner(1, NULL, 0);
	int tried[PLANNER_MAX_SPEEDUP + 1] = { 0 };

	planner_name_target(planner, &lines[0]);
	for (int i = 0; i < 108 * FIXED_BLOCK; i++) {
		struct choice choice = next(planner);

		g_assert_cmpfloat(choice.maturity, ==, i < FIXED_BLOCK ? 0 : PACE_MATURE);
		tried[choice.speedup]++;
	}
	g_assert_cmpint(tried[0], ==, 108);
	for (int speedup = 5; speedup <= PLANNER_MAX_SPEEDUP; speedup += 5)
		g_assert_cmpint(tried[speedup], ==, speedup == 50 ? 144 : speedup == 90 ? 36 : 2);
	planner_free(planner);
}

static void test_cpus_come_in_whole_multiples(void)
{
	const struct target cpus = { TARGET_WAIT, .name = "cpu" };
	struct planner *planner = new_planner(1, NULL, 0);
	int tried[PLANNER_MAX_SPEEDUP + 1] = { 0 };

	planner_name_target(planner, &cpus);
	for (int i = 0; i < 108 * FIXED_BLOCK; i++)
		tried[next(planner).speedup]++;
	g_assert_cmpint(tried[0], ==, 108);
	g_assert_cmpint(tried[50], ==, 162);
	g_assert_cmpint(tried[75] + tried[80] + tried[90] + tried[95], ==, 54);
	planner_free(planner);
}

/* More results than the planner keeps, of a line that pauses others to no gain. */
static void test_windows_grow_and_long_runs_go_on(void)
{
	struct planner *planner = new_planner(1, NULL, 0);
	__u64 visits[COZ_MAX_POINTS] = { 100 };

	for (int i = 0; i < 17000; i++) {
		struct outcome outcome = { .virtual_ns = 1000 + i % 7, .visits = visits };
		struct choice choice;

		sample(planner, &lines[0]);
		choice = next(planner);
		if (i < 3 || (i > 100 && i < 1000))
			g_assert_cmpfloat_with_epsilon(choice.maturity, i < 3 ? 0 : 1, 0.01);
		outcome.paused_ns = choice.speedup;
		outcome.real_ns = outcome.virtual_ns + choice.speedup;
		planner_note_result(planner, &choice, &outcome);
	}
	g_assert_true(planner_settled(planner));
	planner_free(planner);
}

static void check_list(const unsigned int *speedups, size_t count, int block_size)
{
	struct planner *planner = sampled_planner(7, speedups, count);
	int tried[PLANNER_MAX_SPEEDUP + 1] = { 0 };

	for (int block = 1; block <= 50; block++) {
		take_block(planner, block_size, tried);
		for (size_t i = 0; i < count; i++)
			g_assert_cmpint(tried[speedups[i]], ==, block);
	}
	planner_free(planner);
}

static void test_listed_speedups_are_balanced_and_get_a_baseline(void)
{
	check_list((unsigned int[]){ 0, 50 }, 2, 2);
	check_list((unsigned int[]){ 33 }, 1, 2);
	check_list((unsigned int[]){ 0 }, 1, 1);
	check_list((unsigned int[]){ 100, 25, 25, 1 }, 4, 4);
}

static void test_lines_follow_recent_samples(void)
{
	struct planner *planner = sampled_planner(3, NULL, 0);

	for (int i = 0; i < 31; i++)
		g_assert_true(next(planner).target->line != lines[2].line);
	for (int i = 0; i < 1000; i++)
		sample(planner, &lines[2]);
	for (int i = 0; i < 300; i++)
		g_assert_true(next(planner).target->line == lines[2].line);
	planner_free(planner);
}

static void test_fixed_line_needs_no_samples(void)
{
	struct planner *planner = new_planner(1, NULL, 0);
	struct choice choice;

	g_assert_false(planner_next(planner, &choice));
	planner_name_target(planner, &lines[2]);
	for (int i = 0; i < 30; i++) {
		g_assert_true(next(planner).target->line == lines[2].line);
		sample(planner, &lines[0]);
	}
	planner_free(planner);
}

/* How many of 100 speedups agree, between a planner with many samples and one with a single one. */
static int agreement(uint32_t seed, uint32_t other_seed)
{
	struct planner *one = sampled_planner(seed, NULL, 0);
	struct planner *other = new_planner(other_seed, NULL, 0);
	int same = 0;

	sample(other, &lines[2]);
	for (int i = 0; i < 100; i++)
		same += next(one).speedup == next(other).speedup;
	planner_free(one);
	planner_free(other);
	return same;
}

static void test_seed_alone_decides_speedups(void)
{
	g_assert_cmpint(agreement(5, 5), ==, 100);
	g_assert_cmpint(agreement(5, 6), <, 70);
}

static void test_a_dropped_line_is_only_explored(void)
{
	struct planner *planner = sampled_planner(1, NULL, 0);
	int tries = 0;

	planner_drop_target(planner, &lines[0]);
	for (int i = 0; i < 1000; i++) {
		struct choice choice = next(planner);

		tries += choice.speedup == 50 && choice.target->line == lines[0].line;
	}
	g_assert_cmpint(tries, <, 100);
	planner_free(planner);
}

/* The hottest line is off the path, and the third has nearly no CPU time, but waits on it. */
static void test_the_path_orders_the_candidates(void)
{
	int tried[G_N_ELEMENTS(lines)] = { 0 };

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct planner *planner = sampled_planner(seed, NULL, 0);
		uint32_t waiter = flat_tree_count(tree, &lines[2]);
		struct choice choice;

		planner_note_wait(planner, waiter, 900);
		planner_note_path(planner, waiter, PATH_THROUGHPUT, 900 * NS_PER_MS);
		planner_note_path(planner, flat_tree_count(tree, &lines[1]), PATH_THROUGHPUT,
				  100 * NS_PER_MS);
		g_assert_true(planner_survey(planner, &choice));
		g_assert_cmpuint(choice.speedup, ==, 0);
		for (int i = 0; i < 50; i++)
			tried[next(planner).target->line - 1]++;
		planner_free(planner);
	}
	g_assert_cmpint(tried[2], >, 30 * SEEDS);
	g_assert_cmpint(tried[0], >, SEEDS);
}

/* One thread, which has these milliseconds of each 100 in the three lines. */
static void run_serial_window(struct planner *planner, const struct choice *choice, GRand *random)
{
	static const int line_ms[] = { 36, 36, 28 };
	static const __u64 visits[COZ_MAX_POINTS] = { 20 };
	uint64_t selected_ns = line_ms[choice->target->line - 1] * NS_PER_MS *
			       g_rand_double_range(random, 0.9, 1.1);

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
		for (int ms = 0; ms < line_ms[i]; ms++)
			sample(planner, &lines[i]);
		planner_note_path(planner, flat_tree_count(tree, &lines[i]), PATH_THROUGHPUT,
				  line_ms[i] * NS_PER_MS);
	}
	planner_note_result(planner, choice, &(struct outcome){
		.virtual_ns = 100 * NS_PER_MS - selected_ns * choice->speedup / 100,
		.real_ns = 100 * NS_PER_MS,
		.selected_ns = selected_ns,
		.visits = visits,
	});
}

static void test_a_tie_for_the_lead_does_not_starve_the_third(void)
{
	for (uint32_t seed = 0; seed < 10 * SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct planner *planner = sampled_planner(seed, NULL, 0);
		unsigned int trials[G_N_ELEMENTS(lines)] = { 0 };

		for (int i = 0; i < 5 * DEFAULT_BLOCK; i++) {
			struct choice choice = next(planner);

			trials[choice.target->line - 1] += choice.speedup > 0;
			run_serial_window(planner, &choice, random);
		}
		for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
			g_assert_cmpuint(trials[i], >=, ANALYSIS_MIN_TRIALS);
		planner_free(planner);
	}
}

static void test_every_large_row_gets_mature_windows(void)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct planner *planner = sampled_planner(seed, NULL, 0);
		unsigned int mature[G_N_ELEMENTS(lines)][PLANNER_MAX_SPEEDUP + 1] = { 0 };

		for (int i = 0; i < 20 * DEFAULT_BLOCK; i++) {
			struct choice choice = next(planner);

			mature[choice.target->line - 1][choice.speedup] +=
				choice.maturity >= PACE_MATURE;
			run_serial_window(planner, &choice, random);
		}
		for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
			g_assert_cmpuint(mature[i][50], >=, 6);
			g_assert_cmpuint(mature[i][90], >=, 3);
		}
		planner_free(planner);
	}
}

static void test_only_the_first_windows_screen(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct planner *planner = sampled_planner(1, NULL, 0);
	int tried[2][PLANNER_MAX_SPEEDUP + 1] = { 0 };

	for (int i = 0; i < 7 * DEFAULT_BLOCK; i++) {
		struct choice choice = next(planner);

		tried[i >= 16][choice.speedup] += i > 0;
		run_serial_window(planner, &choice, random);
	}
	g_assert_cmpint(tried[0][0] + tried[0][90], ==, 15);
	g_assert_cmpint(tried[1][50], >=, 9);
	planner_free(planner);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	tree = call_tree_new();
	g_test_add_func("/planner/path", test_the_path_orders_the_candidates);
	g_test_add_func("/planner/tie", test_a_tie_for_the_lead_does_not_starve_the_third);
	g_test_add_func("/planner/rows", test_every_large_row_gets_mature_windows);
	g_test_add_func("/planner/screening", test_only_the_first_windows_screen);
	g_test_add_func("/planner/default",
			test_default_speedups_are_mostly_half_with_baselines_near);
	g_test_add_func("/planner/fixed-speedups", test_fixed_line_matures_and_is_mostly_at_half);
	g_test_add_func("/planner/long-run", test_windows_grow_and_long_runs_go_on);
	g_test_add_func("/planner/whole-cpus", test_cpus_come_in_whole_multiples);
	g_test_add_func("/planner/listed", test_listed_speedups_are_balanced_and_get_a_baseline);
	g_test_add_func("/planner/recent-lines", test_lines_follow_recent_samples);
	g_test_add_func("/planner/fixed-line", test_fixed_line_needs_no_samples);
	g_test_add_func("/planner/seed", test_seed_alone_decides_speedups);
	g_test_add_func("/planner/dropped", test_a_dropped_line_is_only_explored);
	return g_test_run();
}
