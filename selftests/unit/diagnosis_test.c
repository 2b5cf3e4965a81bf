// SPDX-License-Identifier: GPL-2.0
/* A run in which no sample was in scope is given its true cause. */
#include "record/diagnosis.h"

#define RAISE_REPEAT	"no experiment finished"
#define MORE_WORK	"too little CPU"
#define WIDEN_SCOPE	"Widen the scope"

static void expect_advice(unsigned int repeat, uint64_t visits, uint64_t samples, const char *advice)
{
	struct settings settings = { .repeat = repeat, .count_runs = repeat > 0 };
	g_autofree struct session *session = g_new0(struct session, 1);
	g_autoptr(GError) error = NULL;

	session->settings = &settings;
	session->status.tally.visits[0] = visits;
	session->status.tally.samples = samples;
	g_assert_false(diagnosis_explain_empty(session, &error));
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

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/diagnosis/too-little-work", test_too_little_work_is_not_blamed_on_the_scope);
	g_test_add_func("/diagnosis/enough-work", test_enough_work_is);
	return g_test_run();
}
