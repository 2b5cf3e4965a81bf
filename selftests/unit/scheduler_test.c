// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler on a fake clock. The program has one thread that is always in the selected line,
 * and another that visits the point and takes all the pauses.
 */
#include "plan/scheduler.h"
#include "slowdown.h"

#define SEEDS		20
#define RUN_MS		120000
#define PERIOD_MS	5
#define SPEEDUP		60

struct run {
	struct scheduler *scheduler;
	uint64_t now_ms;
	struct coz_tally tally;
	double lost_ns[RUN_MS];
	uint64_t longest_rest_ms;	/* between two experiments above 0% */
	unsigned int findings;		/* but the next */
	unsigned int limits_ruled_out;
	struct scheduler_state state;	/* at the end */
};

static const struct target line = { .kind = TARGET_LINE, .name = "main.c", .line = 1 };
static struct arrivals binary = { .path = "/program", .count = 1 };
/* Only pauses cost time. */
static const struct coz_cpu_cost cpu;
static const struct cost_reading costs = { .cpus = &cpu };

static uint64_t visits_in(uint64_t length_ms, unsigned int speedup)
{
	return length_ms * (100 - speedup) / 100 / PERIOD_MS;
}

static void pass(struct run *run, uint64_t length_ms, unsigned int speedup)
{
	uint64_t length_ns = length_ms * NS_PER_MS;
	struct breach breach;

	for (uint64_t ms = run->now_ms; ms < MIN(run->now_ms + length_ms, RUN_MS); ms++)
		run->lost_ns[ms] = NS_PER_MS * speedup / 100.0;
	run->now_ms += length_ms;
	run->tally.selected_ns += length_ns;
	run->tally.paused_ns += length_ns * speedup / 100;
	g_assert_true(scheduler_note_costs(run->scheduler, run->now_ms * NS_PER_MS, &costs,
					   &breach));
	scheduler_note_hits(run->scheduler, 0, visits_in(length_ms, speedup), false);
	scheduler_note_tally(run->scheduler, &run->tally);
}

static void run_window(struct run *run, const struct window *window)
{
	uint64_t length_ms = window->experiment.length_ns / NS_PER_MS;
	unsigned int speedup = window->choice.speedup;
	struct coz_result result = { .window = COZ_WINDOW_CLOSED };
	struct window_report report = { .result = &result };

	while (visits_in(length_ms, speedup) < window->experiment.min_visits)
		length_ms++;
	scheduler_begin_window(run->scheduler, run->now_ms * NS_PER_MS);
	pass(run, window->experiment.warmup_ns / NS_PER_MS + length_ms, speedup);
	result.real_ns = length_ms * NS_PER_MS;
	result.tally.sampled_ns = result.real_ns;
	result.tally.selected_ns = result.real_ns;
	result.tally.paused_ns = result.real_ns * speedup / 100;
	result.tally.visits[0] = visits_in(length_ms, speedup);
	result.virtual_ns = (int64_t)result.real_ns;
	if (window->kind != WINDOW_SLOWDOWN_CHECK)
		result.virtual_ns -= (int64_t)result.tally.paused_ns;
	g_assert_cmpint(scheduler_end_window(run->scheduler, &report), ==,
			window->kind == WINDOW_EXPERIMENT);
}

static struct run *simulate(uint32_t seed, double max_slowdown)
{
	const struct scheduler_options options = {
		.seed = seed,
		.speedups = (unsigned int[]){ SPEEDUP },
		.nr_speedups = 1,
		.max_slowdown = max_slowdown,
		.rests = { .nr_cpus = 1, .sample_period_ns = NS_PER_MS },
	};
	struct run *run = g_new0(struct run, 1);
	struct scheduler_finding finding;
	uint64_t sped_up_at_ms = 0;

	run->scheduler = scheduler_new(&options);
	scheduler_name_target(run->scheduler, &line);
	while (run->now_ms < RUN_MS) {
		const struct window *window = scheduler_next(run->scheduler);

		run->longest_rest_ms = MAX(run->longest_rest_ms, run->now_ms - sped_up_at_ms);
		if (scheduler_next_rest(run->scheduler, window, 0).kind == REST_WAKE_UNTIL)
			scheduler_note_waking(run->scheduler, 0, &costs);
		if (!window) {
			pass(run, 50, 0);
			continue;
		}
		run_window(run, window);
		if (window->kind == WINDOW_EXPERIMENT && window->choice.speedup)
			sped_up_at_ms = run->now_ms;
	}
	while (scheduler_take_finding(run->scheduler, &finding))
		++*(finding.kind == FOUND_NO_RATE_LIMIT ? &run->limits_ruled_out : &run->findings);
	run->state = scheduler_state(run->scheduler);
	scheduler_free(run->scheduler);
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
		g_assert_cmpuint(bounded->findings, ==, 0);
		g_assert_cmpuint(bounded->limits_ruled_out, ==, 1);
	}
}

static void test_a_bound_that_is_too_tight_runs_nothing(void)
{
	g_autofree struct run *run = simulate(0, 0.1);

	g_assert_cmpuint(run->state.begun, ==, 0);
	g_assert_cmpuint(run->state.misfit_ns, >, 0);
	g_assert_true(run->state.never_fits);
}

/* Gives the level that the mark has after one more second, with @hits at its present level. */
static unsigned int tune_after(struct scheduler *scheduler, uint64_t second, uint64_t hits,
			       bool may_skip_visits, unsigned int level)
{
	g_assert_true(scheduler_note_costs(scheduler, second * NS_PER_SECOND, NULL, NULL));
	scheduler_note_hits(scheduler, 0, hits, false);
	scheduler_tune_mark(scheduler, 0, may_skip_visits, &level);
	return level;
}

static void test_a_mark_is_probed_at_a_moderate_rate(void)
{
	struct scheduler *scheduler = scheduler_new(&(struct scheduler_options){ 0 });

	g_assert_cmpuint(tune_after(scheduler, 1, 256000, true, 0), ==, 2);
	g_assert_cmpuint(tune_after(scheduler, 2, 1000, true, 2), ==, 2);
	g_assert_cmpuint(tune_after(scheduler, 3, 10, true, 2), ==, 1);
	g_assert_cmpuint(tune_after(scheduler, 4, 1000, false, 1), ==, 0);
	scheduler_free(scheduler);
}

static struct arrivals arrivals_of(const struct target *target G_GNUC_UNUSED,
				   void *data G_GNUC_UNUSED)
{
	return binary;
}

static void test_a_new_copy_loses_the_window(void)
{
	g_autofree struct run *run = g_new0(struct run, 1);
	struct coz_result result = { .window = COZ_WINDOW_CLOSED, .tally.visits = { 20 } };
	struct window_report report = { .result = &result };

	run->scheduler = scheduler_new(&(struct scheduler_options){ .arrivals_of = arrivals_of });
	scheduler_name_target(run->scheduler, &(struct target){ .object = binary.path });
	pass(run, 200, 0);
	g_assert_nonnull(scheduler_next(run->scheduler));
	scheduler_begin_window(run->scheduler, run->now_ms * NS_PER_MS);
	g_assert_false(scheduler_gives_up(run->scheduler));
	binary.count++;
	g_assert_true(scheduler_gives_up(run->scheduler));
	g_assert_false(scheduler_end_window(run->scheduler, &report));
	g_assert_cmpstr(scheduler_state(run->scheduler).copied_path, ==, binary.path);
	scheduler_free(run->scheduler);
}

static void sample_for(struct run *run, unsigned int length_ms, bool is_being_copied)
{
	static const struct target copied = { .object = "/program" };

	for (unsigned int ms = 0; ms < length_ms; ms += PERIOD_MS) {
		pass(run, PERIOD_MS, 0);
		if (is_being_copied) {
			binary.count++;
			binary.latest_at = run->now_ms * NS_PER_MS;
		}
		scheduler_note_sample(run->scheduler, 0, &copied);
	}
}

static void test_copies_are_counted_from_the_start(void)
{
	for (unsigned int before_ms = 100; before_ms < 1000; before_ms += 400) {
		g_autofree struct run *run = g_new0(struct run, 1);
		struct window_report report = { .result = &(struct coz_result){ 0 } };

		run->scheduler =
			scheduler_new(&(struct scheduler_options){ .arrivals_of = arrivals_of });
		scheduler_name_target(run->scheduler, &(struct target){ .object = binary.path });
		sample_for(run, before_ms, true);
		g_assert_nonnull(scheduler_next(run->scheduler));
		scheduler_begin_window(run->scheduler, run->now_ms * NS_PER_MS);
		sample_for(run, 1000 - before_ms, true);
		g_assert_cmpuint(scheduler_state(run->scheduler).copied_samples, ==, 0);
		g_assert_false(scheduler_end_window(run->scheduler, &report));
		g_assert_cmpuint(scheduler_state(run->scheduler).copied_samples, ==, 1000 / PERIOD_MS);
		pass(run, 1000, 0);
		sample_for(run, 1000, false);
		g_assert_cmpuint(scheduler_state(run->scheduler).copied_samples, ==, 1000 / PERIOD_MS);
		scheduler_free(run->scheduler);
	}
}

static void test_a_window_within_a_throttled_period_is_dropped(void)
{
	g_autofree struct run *run = g_new0(struct run, 1);
	struct coz_result result = {
		.window = COZ_WINDOW_CLOSED, .tally = { .visits = { 20 }, .throttled_ns = 1 },
	};
	struct rhythm rhythm = { 0 };

	rhythm_note_path_throttle(&rhythm, COZ_QUOTA_UNNAMED, true);
	run->scheduler = scheduler_new(&(struct scheduler_options){ 0 });
	scheduler_name_target(run->scheduler, &line);
	pass(run, 200, 0);
	for (int is_fitted = 0; is_fitted < 2; is_fitted++) {
		g_assert_nonnull(scheduler_next(run->scheduler));
		scheduler_begin_window(run->scheduler, run->now_ms * NS_PER_MS);
		scheduler_note_rhythm(run->scheduler, &rhythm);
		g_assert_cmpint(scheduler_end_window(run->scheduler,
						     &(struct window_report){ .result = &result }),
				==, is_fitted);
	}
	scheduler_free(run->scheduler);
}

/* Of 40 windows on @nr_cpus, in which four threads run. They queue in one of each @gap. */
static unsigned int count_dropped(size_t nr_cpus, bool spins, unsigned int gap)
{
	g_autofree struct run *run = g_new0(struct run, 1);
	struct coz_result result = {
		.window = COZ_WINDOW_CLOSED,
		.real_ns = 100 * NS_PER_MS,
		.virtual_ns = 100 * NS_PER_MS,
		.tally.visits = { 20 },
		.tally.sampled_ns = 400 * NS_PER_MS,
		.tally.spinning_ns = spins ? 200 * NS_PER_MS : 0,
	};
	unsigned int dropped = 0;

	/* Baselines alone need no checks, which are never written either. */
	run->scheduler = scheduler_new(&(struct scheduler_options){
		.speedups = (const unsigned int[]){ 0 }, .nr_speedups = 1, .rests.nr_cpus = nr_cpus,
	});
	scheduler_name_target(run->scheduler, &line);
	pass(run, 200, 0);
	for (unsigned int i = 1; i <= 40; i++) {
		g_assert_nonnull(scheduler_next(run->scheduler));
		scheduler_begin_window(run->scheduler, run->now_ms * NS_PER_MS);
		result.tally.queued_ns = i % gap ? 0 : 40 * NS_PER_MS;
		dropped += !scheduler_end_window(run->scheduler,
						 &(struct window_report){ .result = &result });
	}
	scheduler_free(run->scheduler);
	return dropped;
}

static void test_a_rare_queue_among_spinners_that_fill_the_machine_is_dropped(void)
{
	g_assert_cmpuint(count_dropped(4, true, 10), ==, 4);
	g_assert_cmpuint(count_dropped(4, true, 1), ==, 0);
	g_assert_cmpuint(count_dropped(4, false, 10), ==, 0);
	g_assert_cmpuint(count_dropped(8, true, 10), ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/scheduler/bounded", test_the_bound_holds_and_the_run_goes_on);
	g_test_add_func("/scheduler/too-tight", test_a_bound_that_is_too_tight_runs_nothing);
	g_test_add_func("/scheduler/mark-levels", test_a_mark_is_probed_at_a_moderate_rate);
	g_test_add_func("/scheduler/new-copy", test_a_new_copy_loses_the_window);
	g_test_add_func("/scheduler/late-loss", test_copies_are_counted_from_the_start);
	g_test_add_func("/scheduler/quota", test_a_window_within_a_throttled_period_is_dropped);
	g_test_add_func("/scheduler/displaced",
			test_a_rare_queue_among_spinners_that_fill_the_machine_is_dropped);
	return g_test_run();
}
