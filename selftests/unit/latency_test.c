// SPDX-License-Identifier: GPL-2.0
/* Modelled requests, through the writer, the reader and the analysis, against known answers. */
#include <math.h>
#include <unistd.h>

#include "flat_tree.h"
#include "analysis/analysis.h"
#include "profile/reader.h"
#include "profile/writer.h"

#define SEEDS		60
#define COMMON_NS	1e6
#define SLOW_NS		8e6
#define SLOW_SHARE	0.04
#define WINDOW_NS	200000000

/* Line 1 is all of the slow path, which takes the place of the common one. */
struct server {
	unsigned int windows;
	unsigned int requests;	/* in each */
	double noise;		/* of a window's speed */
	double drift;		/* over the run */
	double spread;		/* of a request's size */
	bool overlapping;
	bool rate_limited;
};

static unsigned int bucket_of(double ns)
{
	unsigned int bucket = 0;

	while (COZ_BUCKET_FLOOR_NS(bucket + 1) <= ns)
		bucket++;
	return bucket;
}

static double around_one(GRand *random, double spread)
{
	return 1 + spread * g_rand_double_range(random, -1, 1);
}

static void write_window(struct profile_writer *writer, const struct server *server, GRand *random,
			 unsigned int number)
{
	uint32_t histogram[COZ_LATENCY_BUCKETS] = { 0 };
	struct profile_throughput ends = { "request", server->requests };
	struct profile_latency latency = {
		.name = "request", .arrivals = server->requests, .departures = server->requests,
		.histogram = server->overlapping ? NULL : histogram,
	};
	/* The rate is fixed and nothing is paused, so throughput's bounds allow no gain. */
	struct profile_experiment experiment = {
		.selected = { .name = "server.c", .line = 1 },
		.virtual_speedup = number % 2 * 0.5,
		.duration_ns = WINDOW_NS, .real_duration_ns = WINDOW_NS,
		.points = &ends, .nr_points = 1, .latencies = &latency, .nr_latencies = 1,
	};
	double pace = around_one(random, server->noise) *
		      (1 + server->drift * number / server->windows);

	for (unsigned int i = 0; i < server->requests; i++) {
		bool slow = g_rand_double(random) < SLOW_SHARE;
		double ns = slow ? SLOW_NS * (1 - experiment.virtual_speedup) : COMMON_NS;

		ns *= pace * around_one(random, server->spread);
		latency.flight_ns += llround(ns);
		histogram[bucket_of(ns)]++;
	}
	g_assert_true(profile_write_experiment(writer, &experiment, NULL));
}

static struct analysis *analyse(const struct server *server, uint32_t seed)
{
	const char *const paths[] = { "requests.jsonl", NULL };
	const char *const limited[] = { "request", NULL };
	struct profile_ending ending = {
		.verdicts.rate_limited = server->rate_limited ? limited : NULL,
	};
	struct profile_writer *writer = profile_writer_open(paths[0], NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct profile *profile = profile_new();

	g_assert_true(profile_write_startup(writer, &(struct profile_startup){ 0 }, NULL));
	for (unsigned int i = 0; i < server->windows; i++)
		write_window(writer, server, random, i);
	g_assert_true(profile_write_ending(writer, &ending, NULL));
	g_assert_true(profile_writer_close(writer, NULL));
	g_assert_true(profile_read_files(profile, paths, NULL));
	unlink(paths[0]);
	return analysis_new(profile);
}

static void release(struct analysis *analysis)
{
	struct profile *profile = (struct profile *)analysis->profile;

	analysis_free(analysis);
	profile_free(profile);
}

static const struct result *result_of(const struct analysis *analysis, enum measure measure)
{
	for (size_t i = 0; i < analysis->results->len; i++)
		if (analysis_result(analysis, i)->measure == measure)
			return analysis_result(analysis, i);
	return NULL;
}

#define MEAN_NS (SLOW_SHARE * SLOW_NS + (1 - SLOW_SHARE) * COMMON_NS)

static const double true_slopes[NR_MEASURES] = {
	[MEASURE_LATENCY] = SLOW_SHARE * SLOW_NS / MEAN_NS, [MEASURE_P50] = 0, [MEASURE_P99] = 1,
};

static void test_known_answers(void)
{
	struct analysis *analysis = analyse(&(struct server){ 400, 500, .spread = 0.5 }, 1);
	const struct ranking *rankings = analysis_point(analysis, 0)->rankings;

	for (enum measure measure = 0; measure < NR_MEASURES; measure++)
		g_assert_cmpfloat_with_epsilon(result_of(analysis, measure)->slope.value,
					       true_slopes[measure], 0.02);
	g_assert_cmpfloat_with_epsilon(rankings[MEASURE_LATENCY].baseline_ns, MEAN_NS, 15e3);
	g_assert_cmpfloat_with_epsilon(rankings[MEASURE_P50].baseline_ns, 1.0208e6, 5e3);
	g_assert_cmpfloat_with_epsilon(rankings[MEASURE_P99].baseline_ns, 10e6, 0.15e6);
	release(analysis);
}

static void test_intervals_hold_the_truth(const void *server)
{
	unsigned int held[NR_MEASURES] = { 0 };
	double widths[NR_MEASURES] = { 0 };

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct analysis *analysis = analyse(server, seed);

		for (enum measure measure = MEASURE_LATENCY; measure < NR_MEASURES; measure++) {
			struct estimate slope = result_of(analysis, measure)->slope;

			held[measure] += slope.low <= true_slopes[measure] &&
					 true_slopes[measure] <= slope.high;
			widths[measure] += (slope.high - slope.low) / SEEDS;
		}
		release(analysis);
	}
	for (enum measure measure = MEASURE_LATENCY; measure < NR_MEASURES; measure++) {
		g_test_message("%s: held %u of %u, mean width %.3f", measure_name(measure),
			       held[measure], SEEDS, widths[measure]);
		g_assert_cmpuint(held[measure], >=, SEEDS * 0.87);
		g_assert_cmpfloat(widths[measure], <, 0.7);
	}
}

static void test_few_requests_give_no_p99(void)
{
	struct analysis *analysis = analyse(&(struct server){ 20, 20, .spread = 0.5 }, 1);

	g_assert_nonnull(result_of(analysis, MEASURE_P50));
	g_assert_null(result_of(analysis, MEASURE_P99));
	g_assert_cmpuint(analysis_point(analysis, 0)->rankings[MEASURE_P99].thin_targets, ==, 1);
	release(analysis);
}

static void test_overlap_and_a_rate_limit_leave_the_mean(void)
{
	struct server server = { 100, 500, .overlapping = true, .rate_limited = true };
	struct analysis *analysis = analyse(&server, 1);

	g_assert_cmpuint(analysis->results->len, ==, 1);
	g_assert_cmpfloat_with_epsilon(result_of(analysis, MEASURE_LATENCY)->slope.value,
				       true_slopes[MEASURE_LATENCY], 0.05);
	release(analysis);
}

/* Two lines take equal time. One is inside requests, and the other limits throughput. */
static unsigned int trials_of_inner_line(bool with_latency)
{
	struct planner *planner = planner_new(1, NULL, 0);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	__u64 visits[COZ_MAX_POINTS] = { 100 };
	unsigned int count = 0;
	const struct target inner = { .name = "a.c", .line = 1 };
	const struct target outer = { .name = "a.c", .line = 2 };
	struct call_tree *tree = flat_tree_new(planner);

	for (int i = 0; i < 300; i++) {
		struct coz_latency latency = { .window.departures = visits[0] };
		struct outcome outcome = { .visits = visits, .selected_ns = WINDOW_NS / 2 };
		struct choice choice;
		double left;

		planner_note_sample(planner, flat_tree_count(tree, &inner));
		planner_note_sample(planner, flat_tree_count(tree, &outer));
		g_assert_true(planner_next(planner, &choice));
		planner_note_sample(planner, flat_tree_count(tree, choice.target));
		left = 1 - choice.speedup / 200.0;
		outcome.virtual_ns = WINDOW_NS * (choice.target->line == outer.line ? left : 1) *
				     around_one(random, 0.02);
		outcome.paused_ns = WINDOW_NS * (1 - left);
		outcome.real_ns = outcome.virtual_ns + outcome.paused_ns;
		latency.window.flight_ns = WINDOW_NS *
					   (choice.target->line == inner.line ? left : 1) *
					   around_one(random, 0.02);
		outcome.latency = with_latency ? &latency : NULL;
		planner_note_result(planner, &choice, &outcome);
		count += choice.target->line == inner.line && choice.speedup && choice.speedup < 60;
	}
	planner_free(planner);
	call_tree_free(tree);
	return count;
}

/* Small speedups go mostly to the leader. */
static void test_planner_follows_latency(void)
{
	g_assert_cmpuint(trials_of_inner_line(true), >, 1.5 * trials_of_inner_line(false));
}

int main(int argc, char **argv)
{
	static const struct server steady = { 60, 40, .spread = 0.5 };
	static const struct server noisy = { 60, 60, .noise = 0.2, .drift = 0.3, .spread = 0.2 };
	static const struct server few = { 8, 400, .noise = 0.05, .spread = 0.5 };
	static const struct server spiked = { 40, 60, .spread = 0.001 };

	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/latency/known-answers", test_known_answers);
	g_test_add_data_func("/latency/intervals/steady", &steady, test_intervals_hold_the_truth);
	g_test_add_data_func("/latency/intervals/noisy", &noisy, test_intervals_hold_the_truth);
	g_test_add_data_func("/latency/intervals/few", &few, test_intervals_hold_the_truth);
	g_test_add_data_func("/latency/intervals/spiked", &spiked, test_intervals_hold_the_truth);
	g_test_add_func("/latency/few-requests", test_few_requests_give_no_p99);
	g_test_add_func("/latency/mean-alone", test_overlap_and_a_rate_limit_leave_the_mean);
	g_test_add_func("/latency/planner", test_planner_follows_latency);
	return g_test_run();
}
