// SPDX-License-Identifier: GPL-2.0
/* One modelled thread, with 60% of its CPU time in the line that is tried, and long interruptions. */
#include <math.h>

#include "analysis/analysis.h"
#include "spelled_stack.h"

#define MS		1e6
#define VISIT_NS	(2 * MS)
#define WINDOW_NS	(200 * MS)
#define WARMUP_NS	(60 * MS)
#define SHARE		0.6
#define SEEDS		40

static struct profile *profile;
static double now;

static void begin(void)
{
	profile = profile_new();
	profile_point_number(profile, "done");
	profile_add_run(profile, NULL);
	profile_last_run(profile)->has_tree = true;
	now = 0;
}

static void spend(const char *frames, double ns)
{
	uint32_t node = spelled_stack(profile->tree, frames);
	struct paths *paths = call_tree_paths(profile->tree);

	call_tree_add_count(profile->tree,
			    (struct call_count){ node, 1, llround(ns / MS), llround(ns) });
	paths_add_count(paths, (struct path_count){
		.path = paths_add(paths, (struct path){ "done", PATH_THROUGHPUT }),
		.node = node,
		.ns = llround(ns),
	});
	now += ns;
}

static void work(double ns, double share)
{
	spend("main:1 hot:10", share * ns);
	spend("main:2 cold:20", (1 - share) * ns);
}

/* Every other one is a baseline. It is held up at @wait for @wait_ns. */
static void window(double share, const char *wait, double wait_ns)
{
	const struct target hot = { .name = "/src/a.c", .line = 10, .object = "/bin/p" };
	double speedup = 0.5 * (profile->experiments->len % 2), selected = share * WINDOW_NS;
	struct experiment experiment = {
		.target = profile_target_number(profile, &hot),
		.speedup = lround(speedup * PROFILE_SPEEDUP_SCALE),
		.duration_ns = llround(WINDOW_NS + wait_ns - speedup * selected),
		.real_duration_ns = llround(WINDOW_NS + wait_ns),
		.start_ns = llround(now + WARMUP_NS),
		.selected_samples = llround(selected / MS),
		.selected_ns = llround(selected),
		.sampled_ns = llround(WINDOW_NS),
		.has_pauses = true,
	};

	work(WARMUP_NS + WINDOW_NS, share);
	if (wait_ns > 0)
		spend(wait, wait_ns);
	profile_add_experiment(profile, &experiment,
			       &(struct count){ 0, llround(WINDOW_NS / VISIT_NS) }, 1);
}

static void windows(int count)
{
	while (count--)
		window(SHARE, NULL, 0);
}

static struct estimate finish(size_t *stalled)
{
	struct run *run = profile_last_run(profile);
	struct analysis *analysis;
	struct estimate gain;

	run->duration_ns = llround(now);
	run->counts.end = call_tree_size(profile->tree).counts;
	profile_count_totals(profile);
	analysis = analysis_new(profile);
	g_assert_cmpuint(analysis->results->len, ==, 1);
	gain = analysis_result(analysis, 0)->gain;
	*stalled = analysis_point(analysis, 0)->rankings[MEASURE_THROUGHPUT].stalled;
	analysis_free(analysis);
	profile_free(profile);
	return gain;
}

static void test_idle_stretch_changes_no_gain(void)
{
	for (int before = 0; before <= 20; before += 10) {
		size_t stalled;

		begin();
		windows(before);
		spend("main:1 wait:idle", 7000 * MS);
		windows(20 - before);
		g_assert_cmpfloat_with_epsilon(finish(&stalled).value, SHARE / 2, 1e-6);
	}
}

static void test_spinning_between_windows_changes_no_gain(void)
{
	size_t stalled;

	begin();
	for (uint32_t i = 0; i < 20; i++) {
		struct experiment *experiment;

		spend("main:3 wait:spin", 150 * MS);
		window(SHARE, NULL, 0);
		experiment = profile_experiment(profile, i);
		experiment->spinning_ns = 10 * MS;
		experiment->sampled_ns += experiment->spinning_ns;
	}
	g_assert_cmpfloat_with_epsilon(finish(&stalled).value, SHARE / 2, 1e-6);
}

static void test_phase_is_scaled_and_a_freeze_is_not(void)
{
	for (int frozen_ms = 0; frozen_ms <= 7000; frozen_ms += 7000) {
		size_t stalled;

		begin();
		windows(20);
		spend("main:1 wait:idle", frozen_ms * MS);
		work(20 * (WARMUP_NS + WINDOW_NS), 0);
		g_assert_cmpfloat_with_epsilon(finish(&stalled).value, SHARE / 4, 0.002);
	}
}

static void test_short_freezes_change_no_gain(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int seed = 0; seed < SEEDS; seed++) {
		size_t frozen = 0, stalled;
		struct estimate gain;

		begin();
		for (int i = 0; i < 40; i++) {
			bool freezes = g_rand_double(random) < 0.1;

			frozen += freezes;
			window(SHARE, "main:1 wait:idle",
			       freezes * g_rand_double_range(random, 40, 900) * MS);
		}
		gain = finish(&stalled);
		g_assert_cmpuint(stalled, ==, frozen);
		g_assert_cmpfloat_with_epsilon(gain.value, SHARE / 2, 1e-6);
		g_assert_cmpfloat(gain.high - gain.low, <, 0.03);
	}
}

/* A sleep of 0.5 s comes once in five windows, and another thread is always idle. */
static void test_rare_sleeps_count_and_widen_the_interval(void)
{
	const double truth = SHARE / 2 * (WARMUP_NS + WINDOW_NS) /
			     (WARMUP_NS + WINDOW_NS + 500 * MS / 5);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	double mean = 0;
	int held = 0;

	for (int seed = 0; seed < SEEDS; seed++) {
		struct estimate gain;
		size_t stalled;

		begin();
		for (int i = 0; i < 50; i++)
			window(SHARE, "main:3 wait:timer", (g_rand_double(random) < 0.2) * 500 * MS);
		call_tree_add_count(profile->tree, (struct call_count){
			spelled_stack(profile->tree, "listen:5 wait:idle"), 2, 1, llround(now) });
		gain = finish(&stalled);
		g_assert_cmpuint(stalled, ==, 0);
		held += gain.low < truth && truth < gain.high;
		mean += gain.value / SEEDS;
	}
	g_assert_cmpint(held, >=, SEEDS * 92 / 100);
	g_assert_cmpfloat_with_epsilon(mean, truth, 0.01);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	g_test_add_func("/idleness/stretch", test_idle_stretch_changes_no_gain);
	g_test_add_func("/idleness/phase", test_phase_is_scaled_and_a_freeze_is_not);
	g_test_add_func("/idleness/short-freezes", test_short_freezes_change_no_gain);
	g_test_add_func("/idleness/rare-sleeps", test_rare_sleeps_count_and_widen_the_interval);
	g_test_add_func("/idleness/spinning", test_spinning_between_windows_changes_no_gain);
	return g_test_run();
}
