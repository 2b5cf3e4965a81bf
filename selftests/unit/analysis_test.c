// SPDX-License-Identifier: GPL-2.0
/* Simulated profiles, whose true slopes are known. */
#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/method_error.h"

#define VISITS		100
#define SAMPLES		50

static struct profile *profile;
static struct analysis *analysis;
static GRand *generator;
static double period_ns, noise, drift;

static void reset(void)
{
	g_clear_pointer(&analysis, analysis_free);
	g_clear_pointer(&profile, profile_free);
	profile = profile_new();
	profile_point_number(profile, "served");
	period_ns = 1e6;
	noise = 0;
	drift = 0;
}

static void begin(void)
{
	g_rand_set_seed(generator, 1);
	reset();
	profile_add_run(profile, NULL);
}

static double gaussian(void)
{
	double radius = sqrt(-2 * log(1 - g_rand_double(generator)));

	return radius * cos(2 * G_PI * g_rand_double(generator));
}

static uint32_t number_of(unsigned int line)
{
	struct target location = { .name = "a.c", .line = line };

	return profile_target_number(profile, &location);
}

/* Pauses stretch the real time by the speedup. */
static void try(unsigned int line, double speedup, double gain)
{
	struct count visits = { 0, VISITS };
	struct experiment experiment = {
		.target = number_of(line),
		.speedup = lround(speedup * PROFILE_SPEEDUP_SCALE),
		.duration_ns = llround(VISITS * period_ns * (1 - gain + noise * gaussian())),
		.real_duration_ns = llround(VISITS * period_ns * (1 + speedup)),
		.selected_samples = SAMPLES,
	};

	profile_add_experiment(profile, &experiment, &visits, 1);
	profile_last_run(profile)->duration_ns += experiment.real_duration_ns;
	period_ns *= 1 + drift;
}

static void try_pairs(unsigned int line, int pairs, double slope)
{
	for (int i = 0; i < pairs; i++) {
		double speedup = g_rand_int_range(generator, 1, 21) * 0.05;

		try(line, 0, 0);
		try(line, speedup, slope * speedup);
	}
}

static const struct result *result_for(unsigned int line)
{
	if (!analysis)
		analysis = analysis_new(profile);
	for (size_t i = 0; i < analysis->results->len; i++) {
		if (analysis_result(analysis, i)->target->line == line)
			return analysis_result(analysis, i);
	}
	return NULL;
}

static const struct curve_point *curve_at(unsigned int line, size_t index)
{
	return &g_array_index(result_for(line)->curve, struct curve_point, index);
}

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

static void test_unseen_callers_are_not_of_no_effect(void)
{
	begin();
	try_pairs(1, 20, 0);
	try_pairs(2, 20, 0);
	for (unsigned int i = 0; i < 40; i++)
		profile_experiment(profile, i)->deep_ns = llround(0.4 * VISITS * period_ns);
	g_assert_cmpint(result_for(1)->verdict, ==, VERDICT_TOO_LITTLE_DATA);
	g_assert_cmpfloat_with_epsilon(result_for(1)->slope.high, 0.4, 0.002);
	g_assert_cmpfloat(result_for(1)->gain.high, >=, 0.2);
	g_assert_cmpint(result_for(2)->verdict, ==, VERDICT_NO_EFFECT);
}

/* As recorded with pauses: the line takes @share of the time, and @paused of that is paused. */
static struct estimate bounded_slope(double share, double paused, double measured_slope)
{
	begin();
	for (int i = 0; i < 40; i++) {
		struct experiment *last;

		noise = 0.25;
		try(1, 0, 0);
		noise = 0;
		try(1, 0.5, measured_slope * 0.5);
		last = profile_experiment(profile, profile->experiments->len - 1);
		last->real_duration_ns = llround(last->duration_ns / (1 - share * 0.5));
		last->selected_ns = llround(share * last->real_duration_ns);
		last->selected_samples = last->selected_ns / 100000;
		last->paused_ns = llround(paused * 0.5 * last->selected_ns);
		last->has_pauses = true;
	}
	return result_for(1)->slope;
}

static void test_bounds(void)
{
	struct estimate unpaused = bounded_slope(0.001, 0, 0.36);
	struct estimate too_low = bounded_slope(0.2, 0.5, -0.8);
	struct estimate within = bounded_slope(0.8, 3, 0.3);

	g_assert_cmpfloat_with_epsilon(unpaused.value, 0.001, 1e-5);
	g_assert_true(unpaused.low < 0.001 && unpaused.low > 0);
	g_assert_true(unpaused.high > 0.001 && unpaused.high < 0.002);
	g_assert_cmpfloat_with_epsilon(too_low.value, 0.1 / 0.95, 1e-5);
	g_assert_true(too_low.low < too_low.value && too_low.value < too_low.high);
	g_assert_true(within.low < 0.3 && within.high > 0.3 && within.high < 0.6);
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

static void simulate_one_line(void)
{
	try_pairs(1, 30, 0.3);
}

static void simulate_many_lines(void)
{
	for (int i = 0; i < 100; i++)
		try_pairs(i % 20, 1, i % 20 == 1 ? 0.3 : 0);
}

/* Here most of the error is the baselines'. */
static void simulate_few_baselines(void)
{
	for (int i = 0; i < 60; i++)
		try(1, i % 20 ? 0.5 : 0, i % 20 ? 0.15 : 0);
}

static void check_coverage(void (*simulate)(void))
{
	const int rounds = 2000;
	double covered = 0, mean = 0;

	begin();
	for (int i = 0; i < rounds; i++) {
		struct estimate slope;

		reset();
		profile_add_run(profile, NULL);
		noise = 0.05;
		simulate();
		slope = result_for(1)->slope;
		covered += slope.low <= 0.3 && slope.high >= 0.3;
		mean += slope.value / rounds;
	}
	g_test_message("coverage %.3f, mean slope %.4f", covered / rounds, mean);
	g_assert_cmpfloat_with_epsilon(covered / rounds, 0.96, 0.03);
	g_assert_cmpfloat_with_epsilon(mean, 0.3, 0.005);
}

static void test_intervals_cover_the_truth(void)
{
	check_coverage(simulate_one_line);
	check_coverage(simulate_many_lines);
	check_coverage(simulate_few_baselines);
}

static void test_noise_is_not_worth_optimising(void)
{
	const int rounds = 400;
	int alarms = 0;

	begin();
	for (int i = 0; i < rounds; i++) {
		reset();
		profile_add_run(profile, NULL);
		noise = 0.1;
		for (int pair = 0; pair < 100 * (3 + i % 8); pair++)
			try_pairs(pair % 100, 1, 0);
		g_assert_nonnull(result_for(0));
		alarms += analysis_result(analysis, 0)->verdict == VERDICT_WORTH_OPTIMISING;
	}
	g_test_message("%d of %d profiles of noise have a line worth optimising", alarms, rounds);
	g_assert_cmpint(alarms, <=, rounds / 20);
}

static void test_verdicts_order_the_ranking(void)
{
	static const enum verdict verdicts[] = {
		VERDICT_WORTH_OPTIMISING, VERDICT_TOO_LITTLE_DATA, VERDICT_NO_EFFECT,
		VERDICT_CONTENTION,
	};

	begin();
	noise = 0.03;
	try_pairs(3, 100, -0.2);
	try_pairs(2, 100, 0);
	for (int i = 0; i < 3; i++)
		try(1, 0.05, 0);
	try_pairs(0, 100, 0.2);
	for (unsigned int line = 0; line < G_N_ELEMENTS(verdicts); line++) {
		g_assert_cmpint(result_for(line)->verdict, ==, verdicts[line]);
		g_assert_true(result_for(line) == analysis_result(analysis, line));
	}
}

static void try_at_half(unsigned int line, int pairs, double gain)
{
	for (int i = 0; i < pairs; i++) {
		try(line, 0, 0);
		try(line, 0.5, gain);
	}
}

static void test_verdicts_have_reasons(void)
{
	static const struct {
		double gain;
		enum reason reason;
		enum verdict verdict;
	} cases[] = {
		{ 0.011, REASON_SURE_GAIN, VERDICT_WORTH_OPTIMISING },
		{ 0.009, REASON_SLIGHT_GAIN, VERDICT_NO_EFFECT },
		{ 0, REASON_NEAR_ZERO, VERDICT_NO_EFFECT },
		{ -0.011, REASON_SURE_LOSS, VERDICT_CONTENTION },
	};

	begin();
	for (unsigned int i = 0; i < G_N_ELEMENTS(cases); i++)
		try_at_half(i, 20, cases[i].gain);
	for (unsigned int i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_assert_cmpint(result_for(i)->reason, ==, cases[i].reason);
		g_assert_cmpint(result_for(i)->verdict, ==, cases[i].verdict);
	}
}

static void test_unsure_loss_is_not_of_no_effect(void)
{
	begin();
	try_at_half(1, 1, -0.09);
	try_at_half(1, 1, -0.18);
	try_at_half(1, 1, -0.27);
	for (unsigned int line = 2; line < 100; line++)
		try_at_half(line, 3, 0);
	g_assert_cmpfloat(result_for(1)->gain.high, <, 0);
	g_assert_cmpint(result_for(1)->verdict, ==, VERDICT_TOO_LITTLE_DATA);
	g_assert_true(result_for(1) == analysis_result(analysis, analysis->results->len - 1));
}

/* Each window is all in the line, so that nothing scatters, and the gain is at its bound. */
static struct estimate gain_at_bound(double paused)
{
	begin();
	try_at_half(1, 200, 0.5);
	for (unsigned int i = 0; i < profile->experiments->len; i++) {
		struct experiment *experiment = profile_experiment(profile, i);

		experiment->real_duration_ns = experiment->selected_ns = llround(VISITS * period_ns);
		experiment->sampled_ns = experiment->selected_ns;
		experiment->has_pauses = true;
		experiment->paused_ns = i % 2 ? llround(paused * VISITS * period_ns) : 0;
	}
	return result_for(1)->gain;
}

static void test_interval_has_the_methods_error(void)
{
	struct estimate alone = gain_at_bound(0), pausing = gain_at_bound(3);
	double least = method_error(0.5, 0.5, (struct disturbance){ 0 });

	g_assert_cmpfloat_with_epsilon(alone.high - alone.value, least, 0.001);
	g_assert_cmpfloat_with_epsilon(alone.value - alone.low, least, 0.001);
	g_assert_cmpfloat_with_epsilon(pausing.high - pausing.value,
				       method_error(0.5, 0.5, (struct disturbance){ .paused = 0.75 }), 0.001);
}

/* The line has @selected of the time in which threads run, and they queue for @queued times that. */
static double margin_with_queue(double selected, double queued)
{
	struct estimate gain;

	begin();
	try_at_half(1, 200, selected / 2);
	for (unsigned int i = 0; i < profile->experiments->len; i++) {
		struct experiment *experiment = profile_experiment(profile, i);

		experiment->sampled_ns = llround(VISITS * period_ns);
		experiment->selected_ns = llround(selected * VISITS * period_ns);
		experiment->queued_ns = llround(queued * VISITS * period_ns);
	}
	gain = result_for(1)->gain;
	return gain.value - gain.low;
}

static void test_queues_for_cpus_widen_an_interval_if_the_mix_of_work_changes(void)
{
	g_assert_cmpfloat(margin_with_queue(0.5, 0), <, 0.015);
	g_assert_cmpfloat(margin_with_queue(0.5, 1), >, 0.045);
	g_assert_cmpfloat(margin_with_queue(0.02, 1), <, 0.015);
	g_assert_cmpfloat_with_epsilon(margin_with_queue(1, 1), margin_with_queue(1, 0), 0.001);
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

static void check_explanation(double speedup, int experiments, const char *part)
{
	g_autoptr(GError) err = NULL;

	begin();
	for (int i = 0; i < experiments; i++)
		try(1, speedup, 0);
	g_assert_null(result_for(1));
	g_assert_false(analysis_check(analysis, &err));
	g_assert_nonnull(strstr(err->message, part));
}

static void test_thin_profiles_explain_themselves(void)
{
	check_explanation(0, 0, "no experiments");
	check_explanation(0.5, 1, "Record for longer");
	check_explanation(0.5, 9, "include 0");
	check_explanation(0, 9, "above 0 too");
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
	g_test_add_func("/analysis/unseen-callers", test_unseen_callers_are_not_of_no_effect);
	g_test_add_func("/analysis/bounds", test_bounds);
	g_test_add_func("/analysis/stray-window", test_stray_window_bends_no_curve);
	g_test_add_func("/analysis/coverage", test_intervals_cover_the_truth);
	g_test_add_func("/analysis/noise", test_noise_is_not_worth_optimising);
	g_test_add_func("/analysis/verdicts", test_verdicts_order_the_ranking);
	g_test_add_func("/analysis/reasons", test_verdicts_have_reasons);
	g_test_add_func("/analysis/unsure-loss", test_unsure_loss_is_not_of_no_effect);
	g_test_add_func("/analysis/method-error", test_interval_has_the_methods_error);
	g_test_add_func("/analysis/queues",
			test_queues_for_cpus_widen_an_interval_if_the_mix_of_work_changes);
	g_test_add_func("/analysis/levelling-off", test_levelling_off);
	g_test_add_func("/analysis/baselines-by-line", test_baselines_by_line);
	g_test_add_func("/analysis/thin-profiles", test_thin_profiles_explain_themselves);
	return g_test_run();
}
