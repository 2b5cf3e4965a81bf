// SPDX-License-Identifier: GPL-2.0
/* Gains and curves, from simulated profiles. */
#include <math.h>
#include <string.h>

#include "simulated_profile.h"

static void test_plateau(void)
{
	begin();
	for (int i = 0; i < 2; i++) {
		try(2, 0, 0);
		try(1, 1, 0.3);
		try(1, 0.5, 0.3);
	}
	g_assert_cmpuint(result_for(1)->curve->len, ==, 3);
	g_assert_cmpfloat(curve_at(1, 1)->speedup, ==, 0.5);
	g_assert_cmpfloat_with_epsilon(curve_at(1, 1)->gain.value, 0.3, 1e-6);
	g_assert_cmpfloat_with_epsilon(curve_at(1, 2)->gain.value, 0.3, 1e-6);
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.45 / 1.25, 1e-6);
	g_assert_null(result_for(2));
}

/* Shorter waits leave more work for the CPUs, so each step gains a little less than the last. */
static double gentle(double speedup)
{
	return speedup - 0.2 * speedup * speedup;
}

/* One of two threads that make visits side by side. */
static double convex(double speedup)
{
	return speedup / (2 - speedup);
}

static double flat_early(double speedup)
{
	return fmin(speedup, 0.15);
}

static double flat_from_half(double speedup)
{
	return fmin(0.6 * speedup, 0.3);
}

static double convex_loss(double speedup)
{
	return -0.3 * convex(speedup);
}

static double (*const shapes[])(double) = { gentle, convex, flat_early, flat_from_half, convex_loss };

/* From trials at the seven speedups that begin with @first, and at 50% if @at_half. */
static struct estimate gain_of_shape(double (*shape)(double), double first, bool at_half)
{
	begin();
	noise = 0.002;
	for (int i = 0; i < 70; i++) {
		double speedup = at_half && i % 10 == 0 ? 0.5 : first + 0.05 * (i % 7);

		try(1, 0, 0);
		try(1, speedup, shape(speedup));
	}
	return result_for(1)->gain;
}

static void test_gain_is_measured_at_half(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
		struct estimate gain = gain_of_shape(shapes[i], 0.6, true);

		g_assert_cmpfloat_with_epsilon(gain.value, shapes[i](0.5), 0.003);
		g_assert_cmpfloat(gain.high - gain.low, <, 0.03);
	}
}

static void test_other_speedups_leave_the_shape_open(void)
{
	for (size_t i = 0; i < 2 * G_N_ELEMENTS(shapes); i++) {
		struct estimate gain = gain_of_shape(shapes[i / 2], i % 2 ? 0.6 : 0.05, false);
		double truth = shapes[i / 2](0.5);

		g_assert_cmpfloat(gain.low, <, truth);
		g_assert_cmpfloat(gain.high, >, truth);
		g_assert_cmpint(result_for(1)->verdict, ==,
				truth > 0 ? VERDICT_WORTH_OPTIMISING : VERDICT_CONTENTION);
	}
}

static void test_mature_windows_supersede_short_ones(void)
{
	begin();
	for (int i = 0; i < 13; i++) {
		period_ns = i < 10 ? 0.4e6 : 2e6;
		profile_add_run(profile, NULL);
		try(1, 0, 0);
		try(1, 0.5, i < 10 ? 0.1 : 0.3);
		try(3, i < 10 ? 0.5 : 0.9, 0.2);
	}
	g_assert_cmpfloat_with_epsilon(result_for(1)->gain.value, 0.3, 1e-6);
	g_assert_cmpuint(result_for(1)->experiments, ==, 26);
	g_assert_cmpfloat_with_epsilon(result_for(3)->gain.value, 0.2, 1e-6);
}

static void test_drift_cancels(void)
{
	begin();
	drift = 0.002;
	try_pairs(1, 100, 0);
	try_pairs(2, 100, 0.2);
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0, 0.005);
	g_assert_cmpfloat_with_epsilon(result_for(2)->slope.value, 0.2, 0.005);
}

static void test_runs_keep_their_own_baselines(void)
{
	begin();
	try_pairs(1, 5, 0.4);
	profile_add_run(profile, NULL);
	period_ns *= 10;
	try_pairs(1, 5, 0.4);
	profile_add_run(profile, NULL);
	try(1, 0.5, 0.9);
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.4, 1e-6);
	g_assert_cmpuint(analysis_point(analysis, 0)->rankings[MEASURE_THROUGHPUT].unmatched,
			 ==, 1);
}

static void test_end_to_end_runs_share_baselines(void)
{
	reset();
	for (int i = 0; i < 6; i++) {
		period_ns = 1e6;
		profile_add_run(profile, "quick");
		try(1, i % 2 * 0.5, i % 2 * 0.2);
		period_ns = 9e6;
		profile_add_run(profile, "slow");
		try(1, 0, 0);
	}
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.4, 1e-6);
}

static void test_experiment_without_visits_counts(void)
{
	begin();
	profile_point_number(profile, "rare");
	for (int i = 0; i < 8; i++) {
		struct count visits[] = { { 0, 10 }, { 1, i < 4 ? 1 : 2 } };
		struct experiment experiment = {
			.target = number_of(1), .speedup = i < 4 ? 0 : 5000, .duration_ns = 1000,
		};

		profile_add_experiment(profile, &experiment, visits, i < 6 ? 2 : 1);
	}
	analysis = analysis_new(profile);
	g_assert_cmpuint(analysis->results->len, ==, 2);
	for (size_t i = 0; i < 2; i++)
		g_assert_cmpfloat_with_epsilon(analysis_result(analysis, i)->slope.value, 0, 1e-9);
}

static void test_luck_does_not_win(void)
{
	begin();
	noise = 0.1;
	try_pairs(1, 200, 0.2);
	noise = 0;
	for (int i = 0; i < 3; i++) {
		try(2, 0, 0);
		try(2, 0.2, 0.1);
	}
	try_pairs(3, 10, 0);
	g_assert_cmpfloat(result_for(2)->slope.value, >, result_for(1)->slope.value);
	g_assert_cmpuint(analysis_result(analysis, 0)->target->line, ==, 1);
}

static void test_phases(void)
{
	begin();
	try_pairs(1, 50, 0.8);
	try_pairs(2, 150, 0.4);
	try_pairs(3, 50, 0.1);
	profile_last_run(profile)->has_tree = true;
	profile_add_total(profile, number_of(1), 100UL * SAMPLES);
	profile_add_total(profile, number_of(2), 500UL * SAMPLES);
	profile_add_total(profile, number_of(3), 1400UL * SAMPLES);
	/* Most of the second is in its callees, which is no phase. */
	profile_add_samples(profile, number_of(1), 100UL * SAMPLES);
	profile_add_samples(profile, number_of(2), 200UL * SAMPLES);
	profile_add_samples(profile, number_of(3), 1700UL * SAMPLES);
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.8 / 5, 1e-6);
	g_assert_cmpfloat_with_epsilon(result_for(2)->slope.value, 0.4, 1e-6);
	g_assert_cmpfloat_with_epsilon(result_for(3)->slope.value, 0.1, 1e-6);
	g_assert_cmpfloat_with_epsilon(result_for(1)->code->sample_share, 0.05, 1e-9);
}

/* Each line waits for half of the run. Its experiments at 50% meet that share, half of it, or none. */
static void test_long_waits_that_experiments_miss(void)
{
	begin();
	profile_last_run(profile)->has_tree = true;
	for (unsigned int line = 1; line <= 3; line++) {
		for (int i = 0; i < 40; i++) {
			double share = i % 2 ? 0.25 * (3 - line) : 0.5;
			struct experiment *last;

			try(line, i % 2 * 0.5, i % 2 * 0.5 * share);
			last = profile_experiment(profile, profile->experiments->len - 1);
			last->selected_samples = 0;
			last->waited_ns = llround(share * VISITS * period_ns);
		}
		profile_add_total(profile, number_of(line), 120UL * VISITS / 2);
	}
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.5, 1e-6);
	g_assert_cmpfloat_with_epsilon(result_for(2)->slope.value, 0.5, 1e-6);
	g_assert_null(result_for(3));
}

/* Each line has as many samples of its own as its experiments selected, in a third of the run. */
static void test_phases_without_stacks(void)
{
	begin();
	for (unsigned int line = 1; line <= 3; line++) {
		try_pairs(line, 50, 0.6);
		profile_add_samples(profile, number_of(line), 100UL * SAMPLES);
	}
	for (unsigned int i = 0; i < 300; i++)
		profile_experiment(profile, i)->start_ns = profile_last_run(profile)->duration_ns *
							   (i < 200 ? i % 100 * 3 : i) / 300;
	profile_experiment(profile, 199)->selected_samples = 0;
	/*
	 * The first ran all along, the second was seen to stop, and the third may have come late.
	 */
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.6, 1e-6);
	g_assert_cmpfloat_with_epsilon(result_for(2)->slope.value, 0.2, 0.01);
	g_assert_cmpfloat_with_epsilon(result_for(3)->slope.value, 0.2, 0.01);
	g_assert_cmpfloat(result_for(1)->slope.low, >, 0.59);
	g_assert_cmpfloat(result_for(2)->slope.high, <, 0.22);
	g_assert_cmpfloat(result_for(3)->slope.high, >, 0.59);
}

/* A window of a line with a slope of 0.9, whose threads have only @share of their usual CPU time. */
static void try_beside_outsider(double speedup, double share)
{
	double real = VISITS * period_ns, paused = 1.1 * speedup * real, work = real - 0.4 * paused;
	struct count visits = { 0, llround(share * work / period_ns * (1 + noise * gaussian())) };
	struct experiment experiment = {
		.target = number_of(1),
		.speedup = lround(speedup * PROFILE_SPEEDUP_SCALE),
		.duration_ns = llround(work * (1 - 0.9 * speedup)),
		.real_duration_ns = llround(real),
		.has_pauses = true,
		.paused_ns = llround(paused),
		.selected_ns = llround(0.9 * share * work),
		.selected_samples = llround(0.9 * share * work / 1e6),
	};

	profile_add_experiment(profile, &experiment, &visits, 1);
}

/* Its point is moved to a bound, which must not make it look surer than all the others. */
static void test_stray_window_bends_no_curve(void)
{
	int held = 0;

	for (uint32_t seed = 0; seed < 100; seed++) {
		double stray = 0.05 * (1 + seed % 4);

		begin();
		g_rand_set_seed(generator, seed);
		period_ns = 2.5e6;
		noise = 0.03;
		try_beside_outsider(stray, 0.6);
		for (int i = 0; i < 8; i++) {
			try_beside_outsider(0, 1);
			try_beside_outsider(0.05 * g_rand_int_range(generator, 12, 19), 1);
		}
		g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.9, 0.04);
		g_assert_true(result_for(1)->gain.low < 0.45 && result_for(1)->gain.high > 0.45);
		g_assert_cmpfloat(result_for(1)->plateau.speedup, ==, 0);
		held += curve_at(1, 1)->gain.low < 0.9 * stray &&
			curve_at(1, 1)->gain.high > 0.9 * stray;
	}
	g_assert_cmpint(held, >=, 95);
}

static void test_levelling_off(void)
{
	begin();
	noise = 0.02;
	for (int i = 0; i < 100; i++) {
		double speedup = (1 + i % 20) * 0.05;

		try(1, 0, 0);
		try(1, speedup, fmin(0.8 * speedup, 0.24));
	}
	try_pairs(2, 100, 0.3);
	g_assert_cmpfloat_with_epsilon(result_for(1)->plateau.speedup, 0.3, 0.051);
	g_assert_cmpfloat_with_epsilon(result_for(1)->plateau.gain, 0.24, 0.01);
	g_assert_cmpfloat_with_epsilon(result_for(1)->gain.value, 0.24, 0.01);
	g_assert_cmpfloat(result_for(2)->plateau.speedup, ==, 0);
	g_assert_cmpfloat_with_epsilon(result_for(2)->gain.value, 0.15, 0.01);
}

/* Line 1 runs only in moments that are twice as slow, whatever its speedup. */
static void test_baselines_by_line(void)
{
	begin();
	profile_last_run(profile)->baselines_by_line = true;
	for (int i = 0; i < 10; i++) {
		period_ns = 2e6;
		try_pairs(1, 1, 0.4);
		period_ns = 1e6;
		try_pairs(2, 3, 0);
	}
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.value, 0.4, 1e-6);
	g_assert_cmpuint(result_for(1)->experiments, ==, 20);
	g_assert_cmpuint(analysis_point(analysis, 0)->rankings[MEASURE_THROUGHPUT].baselines, ==, 40);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	generator = g_rand_new_with_seed(1);
	g_test_add_func("/analysis/plateau", test_plateau);
	g_test_add_func("/analysis/drift-cancels", test_drift_cancels);
	g_test_add_func("/analysis/own-baselines", test_runs_keep_their_own_baselines);
	g_test_add_func("/analysis/end-to-end", test_end_to_end_runs_share_baselines);
	g_test_add_func("/analysis/no-visits", test_experiment_without_visits_counts);
	g_test_add_func("/analysis/luck-does-not-win", test_luck_does_not_win);
	g_test_add_func("/analysis/phases", test_phases);
	g_test_add_func("/analysis/measured-at-half", test_gain_is_measured_at_half);
	g_test_add_func("/analysis/unknown-shape", test_other_speedups_leave_the_shape_open);
	g_test_add_func("/analysis/mature-windows", test_mature_windows_supersede_short_ones);
	g_test_add_func("/analysis/long-waits", test_long_waits_that_experiments_miss);
	g_test_add_func("/analysis/phases-without-stacks", test_phases_without_stacks);
	g_test_add_func("/analysis/stray-window", test_stray_window_bends_no_curve);
	g_test_add_func("/analysis/levelling-off", test_levelling_off);
	g_test_add_func("/analysis/baselines-by-line", test_baselines_by_line);
	return g_test_run();
}
