// SPDX-License-Identifier: GPL-2.0
/*
 * --max-slowdown as the recorder applies it, on a fake clock. The target has one thread that is
 * always in the selected line, and another that visits the point and takes all the pauses.
 */
#include "plan/scheduler.h"
#include "record/diagnosis.h"
#include "plan/checks.h"
#include "slowdown.h"

#define SEEDS		20
#define RUN_MS		120000
#define PERIOD_MS	5
#define SPEEDUP		60

struct run {
	struct settings settings;
	struct session session;
	double lost_ns[RUN_MS];
	uint64_t longest_rest_ms;	/* between two trials above 0% */
	unsigned int windows;
	unsigned int warnings;
};

static struct target line;

static void count_warning(const char *text, void *data)
{
	struct run *run = data;

	g_test_message("%s", text);
	run->warnings++;
}

static uint64_t now_ms(const struct run *run)
{
	return run->session.now / NS_PER_MS;
}

static void pass(struct run *run, uint64_t length_ms, unsigned int speedup)
{
	struct session *session = &run->session;
	uint64_t length_ns = length_ms * NS_PER_MS;

	for (uint64_t ms = now_ms(run); ms < MIN(now_ms(run) + length_ms, RUN_MS); ms++)
		run->lost_ns[ms] = NS_PER_MS * speedup / 100.0;
	session->now += length_ns;
	session->status.tally.selected_ns += length_ns;
	session->status.tally.paused_ns += length_ns * speedup / 100;
	budget_charge(&session->budget, session->now, (struct budget_cost){ 0 });
	pace_observe(&session->pace, 0, length_ms * (100 - speedup) / 100 / PERIOD_MS, length_ns);
}

static void run_window(struct run *run)
{
	struct session *session = &run->session;
	const struct window *window = &session->experiments.window;

	session->experiments.tally_before = session->status.tally;
	session->experiments.began_at = session->now;
	pass(run, (window->experiment.warmup_ns + window->experiment.length_ns) / NS_PER_MS,
	     window->choice.speedup);
	agenda_note_window(session, true);
	run->windows++;
}

static void open_session(struct run *run, uint32_t seed, double max_slowdown)
{
	struct session *session = &run->session;

	run->settings = (struct settings){ .max_slowdown = max_slowdown, .speedups = { SPEEDUP },
					   .nr_speedups = 1 };
	session->settings = &run->settings;
	session->observer = (struct recorder_observer){ .warning = count_warning, .data = run };
	session->warnings = g_ptr_array_new_with_free_func(g_free);
	session->planner = planner_new(seed, run->settings.speedups, 1);
	planner_fix_line(session->planner, &line);
	budget_init(&session->budget, max_slowdown);
	verdicts_init(&session->verdicts);
	verdicts_add_point(&session->verdicts);
}

static struct run *simulate(uint32_t seed, double max_slowdown)
{
	struct run *run = g_new0(struct run, 1);
	struct session *session = &run->session;
	struct window *window = &session->experiments.window;
	uint64_t last_trial_ms = 0;

	open_session(run, seed, max_slowdown);
	while (now_ms(run) < RUN_MS) {
		run->longest_rest_ms = MAX(run->longest_rest_ms, now_ms(run) - last_trial_ms);
		if (!agenda_next(session, window)) {
			pass(run, 50, 0);
			continue;
		}
		run_window(run);
		if (window->kind == WINDOW_EXPERIMENT && window->choice.speedup)
			last_trial_ms = now_ms(run);
	}
	verdicts_clear(&session->verdicts);
	planner_free(session->planner);
	g_ptr_array_unref(session->warnings);
	return run;
}

static void test_the_bound_holds_and_the_run_goes_on(void)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		g_autofree struct run *unbounded = simulate(seed, 0), *bounded = simulate(seed, 5);

		g_assert_cmpfloat(worst_slowdown(unbounded->lost_ns, RUN_MS), >, 25);
		g_assert_cmpfloat(worst_slowdown(bounded->lost_ns, RUN_MS), <=, 5);
		g_assert_cmpfloat(worst_slowdown(bounded->lost_ns, RUN_MS), >, 1);
		/* No window is so long that it has to wait for an empty budget. */
		g_assert_cmpuint(bounded->longest_rest_ms, <, SPAN_MS);
		g_assert_cmpuint(bounded->warnings, ==, 0);
	}
}

static void test_a_bound_that_is_too_tight_is_an_error(void)
{
	g_autofree struct run *run = simulate(0, 0.1);
	g_autoptr(GError) error = NULL;

	g_assert_cmpuint(run->windows, ==, 0);
	g_assert_false(diagnosis_explain_empty(&run->session, &error));
	g_assert_true(g_regex_match_simple("max-slowdown 0.1 can't be kept.*Raise", error->message,
					   G_REGEX_DOTALL, 0));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/agenda/bounded", test_the_bound_holds_and_the_run_goes_on);
	g_test_add_func("/agenda/too-tight", test_a_bound_that_is_too_tight_is_an_error);
	return g_test_run();
}
