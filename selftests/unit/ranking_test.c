// SPDX-License-Identifier: GPL-2.0
/* Planner and analysis together, on modelled targets of 20 lines. Line 0 is always the best. */
#include <math.h>

#include "model.h"

#define SEEDS		20
#define HORIZON		60.0
#define BEST		0

/* Lines of much the same weight on two threads; the hottest is not the best. */
static struct model crowd(void)
{
	struct model model = { .noise = 0.04 };

	for (int i = 0; i < MODEL_LINES; i++)
		model.lines[i] = (struct model_line){ .share = 0.08, .slope = i < 10 ? 0.06 : 0 };
	model.lines[BEST] = (struct model_line){ .share = 0.15, .slope = 0.15 };
	model.lines[19].share = 0.3;
	return model;
}

/* Ten lines are hotter than the best, and the rest come near it. */
static struct model hidden(void)
{
	struct model model = { .noise = 0.04 };

	for (int i = 0; i < MODEL_LINES; i++)
		model.lines[i] = i < 10 ? (struct model_line){ .share = 0.07, .slope = 0.06 } :
					  (struct model_line){ .share = 0.13 };
	model.lines[BEST] = (struct model_line){ .share = 0.12, .slope = 0.12 };
	return model;
}

/* The second is behind by little more than what the planner takes for a tie. */
static struct model close_race(void)
{
	struct model model = crowd();

	model.lines[1] = (struct model_line){ .share = 0.2, .slope = 0.125 };
	return model;
}

static struct model drifting(void)
{
	struct model model = crowd();

	model.drift = 0.1;
	return model;
}

static struct model plateau(void)
{
	struct model model = crowd();

	model.lines[1] = (struct model_line){ .share = 0.3, .slope = 0.3, .plateau = 0.05 };
	return model;
}

/* Line 1 is worth twice the best while it runs, which is a quarter of the time. */
static struct model phased(void)
{
	struct model model = crowd();

	model.phase_share = 0.25;
	model.lines[1] = (struct model_line){ .share = 0.3, .slope = 0.3, .phased = true };
	return model;
}

/* One thread that is half idle, with a tail of tiny lines, on a very noisy machine. */
static struct model server(void)
{
	struct model model = { .single_thread = true, .noise = 0.125 };

	for (int i = 0; i < MODEL_LINES; i++) {
		double share = i < 10 ? 0.12 / (1 + 0.5 * i) : 0.001;

		model.lines[i] = (struct model_line){ .share = share, .slope = share };
	}
	return model;
}

static int index_of(const struct result *result)
{
	return (int)result->target->line - 1;
}

static int first_line(struct model_session *session)
{
	struct analysis *analysis = model_report(session);
	int line = analysis->results->len ? index_of(analysis_result(analysis, 0)) : -1;

	analysis_free(analysis);
	return line;
}

static struct result result_of(struct model_session *session, int line)
{
	struct analysis *analysis = model_report(session);
	struct result result = { 0 };

	for (size_t i = 0; i < analysis->results->len; i++)
		if (index_of(analysis_result(analysis, i)) == line)
			result = *analysis_result(analysis, i);
	analysis_free(analysis);
	return result;
}

static void run_until(struct model_session *session, double seconds)
{
	while (session->seconds < seconds)
		model_step(session);
}

/* The mean time from which the best line stays first; one that never does counts as HORIZON. */
static double time_to_rank(const struct model *model, bool planned, int *right)
{
	double sum = 0;

	*right = 0;
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct model_session session;
		double since = 0;

		model_start(&session, model, seed, planned);
		while (session.seconds < HORIZON) {
			run_until(&session, fmin(session.seconds * 1.05 + 0.2, HORIZON));
			if (first_line(&session) != BEST)
				since = session.seconds;
		}
		*right += since < HORIZON;
		sum += since;
		model_end(&session);
	}
	return sum / SEEDS;
}

static void test_best_is_first_sooner(const void *make_model)
{
	struct model model = ((struct model (*)(void))make_model)();
	int right, right_unplanned;
	double planned = time_to_rank(&model, true, &right);
	double unplanned = time_to_rank(&model, false, &right_unplanned);

	g_test_message("planned %.1f s, %d right; unplanned %.1f s, %d right", planned, right,
		       unplanned, right_unplanned);
	g_assert_cmpint(right, >=, SEEDS - 1);
	g_assert_cmpfloat(planned, <, unplanned / 2);
}

static void test_settled_is_seldom_wrong(const void *make_model)
{
	struct model model = ((struct model (*)(void))make_model)();
	int runs = 3 * SEEDS, settled = 0, wrong = 0;
	double seconds = 0;

	for (int seed = 0; seed < runs; seed++) {
		struct model_session session;

		model_start(&session, &model, seed, true);
		while (session.seconds < 8 * HORIZON && !planner_settled(session.planner))
			model_step(&session);
		settled += planner_settled(session.planner);
		wrong += first_line(&session) != BEST;
		seconds += session.seconds / runs;
		model_end(&session);
	}
	g_test_message("%d of %d settled, after %.1f s; %d wrong", settled, runs, seconds, wrong);
	g_assert_cmpint(settled, >=, runs * 9 / 10);
	g_assert_cmpint(wrong, <=, runs / 20);
}

static void test_intervals_survive_the_choice(void)
{
	struct model model = crowd();
	double covered = 0, count = 0, best_covered = 0, best = 0;
	int runs = 5 * SEEDS;

	for (int seed = 0; seed < runs; seed++) {
		struct model_session session;
		struct analysis *analysis;

		model_start(&session, &model, seed, true);
		run_until(&session, HORIZON / 2);
		analysis = model_report(&session);
		for (size_t i = 0; i < analysis->results->len; i++, count++) {
			const struct result *result = analysis_result(analysis, i);
			double truth = model.lines[index_of(result)].slope / 2;
			bool inside = result->gain.low <= truth && truth <= result->gain.high;

			covered += inside;
			if (index_of(result) == BEST) {
				best_covered += inside;
				best += 2 * result->gain.value / runs;
			}
		}
		analysis_free(analysis);
		model_end(&session);
	}
	g_test_message("coverage %.3f; of the best %.3f, whose mean slope is %.3f", covered / count,
		       best_covered / runs, best);
	g_assert_cmpfloat(covered / count, >, 0.9);
	g_assert_cmpfloat(best_covered / runs, >, 0.85);
	g_assert_cmpfloat_with_epsilon(best, model.lines[BEST].slope, 0.015);
}

static void test_only_phases_are_scaled(void)
{
	struct model model = phased();
	double mean = 0;

	model.lines[19] = (struct model_line){ .share = 0.6, .aside = true };
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct model_session session;

		model_start(&session, &model, seed, true);
		run_until(&session, HORIZON);
		mean += result_of(&session, 1).slope.value / SEEDS;
		g_assert_cmpfloat(result_of(&session, BEST).phase_share, ==, 1);
		if (result_of(&session, 19).target)
			g_assert_cmpfloat(result_of(&session, 19).phase_share, ==, 1);
		model_end(&session);
	}
	g_test_message("the phased line's mean slope is %.3f", mean);
	g_assert_cmpfloat_with_epsilon(mean, 0.3 / 4, 0.02);
}

static void test_tiny_lines_cost_little(void)
{
	struct model model = server();
	struct model_session session;
	unsigned int tiny = 0;

	model_start(&session, &model, 1, true);
	run_until(&session, HORIZON);
	for (int i = 10; i < MODEL_LINES; i++)
		tiny += session.trials[i];
	g_test_message("%u of %u experiments", tiny, session.nr_steps);
	g_assert_cmpuint(tiny, <, session.nr_steps / 25);
	g_assert_cmpfloat(result_of(&session, BEST).phase_share, ==, 1);
	g_assert_cmpfloat_with_epsilon(result_of(&session, BEST).slope.value, 0.12, 0.01);
	model_end(&session);
}

static void test_fixed_tiny_line_reads_tiny_and_settles(void)
{
	struct model model = server();
	struct model_session session;
	struct estimate slope;

	model_start(&session, &model, 1, true);
	planner_name_target(session.planner, &session.targets[19]);
	while (session.seconds < HORIZON && !planner_settled(session.planner))
		model_step(&session);
	slope = result_of(&session, 19).slope;
	g_test_message("%.4f, %.4f to %.4f", slope.value, slope.low, slope.high);
	g_assert_cmpfloat(session.seconds, <, 10);
	g_assert_true(slope.low <= 0.001 && slope.high >= 0.001);
	g_assert_cmpfloat(slope.high - slope.low, <, 0.006);
	model_end(&session);
}

static void add_model(const char *name, struct model (*make_model)(void))
{
	g_autofree char *sooner = g_strconcat("/ranking/sooner/", name, NULL);
	g_autofree char *settled = g_strconcat("/ranking/settled/", name, NULL);

	g_test_add_data_func(sooner, make_model, test_best_is_first_sooner);
	g_test_add_data_func(settled, make_model, test_settled_is_seldom_wrong);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	add_model("crowd", crowd);
	add_model("hidden", hidden);
	add_model("drift", drifting);
	add_model("plateau", plateau);
	add_model("phases", phased);
	add_model("server", server);
	g_test_add_data_func("/ranking/settled/close", close_race, test_settled_is_seldom_wrong);
	g_test_add_func("/ranking/coverage", test_intervals_survive_the_choice);
	g_test_add_func("/ranking/phase-scaling", test_only_phases_are_scaled);
	g_test_add_func("/ranking/tiny-lines", test_tiny_lines_cost_little);
	g_test_add_func("/ranking/fixed-tiny-line", test_fixed_tiny_line_reads_tiny_and_settles);
	return g_test_run();
}
