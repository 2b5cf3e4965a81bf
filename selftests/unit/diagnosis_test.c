// SPDX-License-Identifier: GPL-2.0
/* A run that came to nothing is given its true cause. */
#include "record/diagnosis.h"

#define RAISE_REPEAT	"no experiment finished"
#define MORE_WORK	"too little CPU"
#define WIDEN_SCOPE	"Widen the scope"

static void expect_advice(unsigned int repeat, uint64_t visits, uint64_t samples, const char *advice)
{
	struct settings settings = { .repeat = repeat, .count_runs = repeat > 0 };
	struct coz_status status = { .tally = { .visits = { visits }, .samples = samples } };
	struct points *points = points_new(NULL);
	struct symptoms run = { .status = &status, .points = points };
	g_autoptr(GError) error = NULL;

	g_assert_false(diagnosis_explain_empty(&settings, &run, &error));
	points_free(points);
	if (!strstr(error->message, advice))
		g_error("expected '%s' in: %s", advice, error->message);
}

static void test_too_little_work_is_not_blamed_on_the_scope(void)
{
	for (uint64_t samples = 0; samples < 100; samples++) {
		expect_advice(0, 1000, samples, MORE_WORK);
		expect_advice(20, 20, samples, RAISE_REPEAT);
	}
	expect_advice(3, 3, 5000, RAISE_REPEAT);
}

static void test_enough_work_is(void)
{
	expect_advice(0, 1000, 100, WIDEN_SCOPE);
	expect_advice(600, 600, 5000, WIDEN_SCOPE);
}

static void test_a_bound_that_is_too_tight(void)
{
	struct settings settings = { .max_slowdown = 0.1 };
	struct symptoms run = { .plan.misfit_ns = 55 * NS_PER_MS };
	g_autoptr(GError) error = NULL;

	g_assert_false(diagnosis_explain_empty(&settings, &run, &error));
	g_assert_true(g_regex_match_simple("max-slowdown 0.1 can't be kept.*55 ms.*Raise",
					   error->message, G_REGEX_DOTALL, 0));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/diagnosis/too-little-work", test_too_little_work_is_not_blamed_on_the_scope);
	g_test_add_func("/diagnosis/enough-work", test_enough_work_is);
	g_test_add_func("/diagnosis/too-tight", test_a_bound_that_is_too_tight);
	return g_test_run();
}
