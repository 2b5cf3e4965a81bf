// SPDX-License-Identifier: GPL-2.0
/* What the interval of a gain covers, and what bounds it. */
#include <math.h>

#include "analysis/method_error.h"
#include "simulated_profile.h"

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

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	generator = g_rand_new_with_seed(1);
	g_test_add_func("/intervals/bounds", test_bounds);
	g_test_add_func("/intervals/coverage", test_intervals_cover_the_truth);
	g_test_add_func("/intervals/method-error", test_interval_has_the_methods_error);
	g_test_add_func("/intervals/queues",
			test_queues_for_cpus_widen_an_interval_if_the_mix_of_work_changes);
	return g_test_run();
}
