// SPDX-License-Identifier: GPL-2.0
/* What the analysis calls a result, and why. */
#include <math.h>
#include <string.h>

#include "simulated_profile.h"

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

static void test_partly_seen_code_is_not_of_no_effect(void)
{
	begin();
	try_pairs(1, 20, 0);
	try_pairs(2, 20, 0.2);
	try_pairs(3, 20, 0);
	for (unsigned int i = 0; i < 80; i++)
		profile_experiment(profile, i)->is_partly_seen = true;
	g_assert_cmpint(result_for(1)->verdict, ==, VERDICT_TOO_LITTLE_DATA);
	g_assert_cmpint(result_for(2)->verdict, ==, VERDICT_WORTH_OPTIMISING);
	g_assert_cmpint(result_for(3)->verdict, ==, VERDICT_NO_EFFECT);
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
	g_test_add_func("/verdicts/unseen-callers", test_unseen_callers_are_not_of_no_effect);
	g_test_add_func("/verdicts/noise", test_noise_is_not_worth_optimising);
	g_test_add_func("/verdicts/verdicts", test_verdicts_order_the_ranking);
	g_test_add_func("/verdicts/reasons", test_verdicts_have_reasons);
	g_test_add_func("/verdicts/unsure-loss", test_unsure_loss_is_not_of_no_effect);
	g_test_add_func("/verdicts/thin-profiles", test_thin_profiles_explain_themselves);
	g_test_add_func("/verdicts/partly-seen", test_partly_seen_code_is_not_of_no_effect);
	return g_test_run();
}
