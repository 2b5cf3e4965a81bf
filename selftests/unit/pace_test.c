// SPDX-License-Identifier: GPL-2.0
/* The length of experiments, and the choice of their window point. */
#include <glib.h>

#include "plan/window.h"

#define TICK_NS	(50 * NS_PER_MS)
#define SILENT	0

/* Two points are visited, each with its own period, for @span_ns. */
static void visit(struct pace *pace, uint64_t period0, uint64_t period1, uint64_t span_ns)
{
	const uint64_t periods[] = { period0, period1 };

	for (uint64_t now = 0; now < span_ns; now += TICK_NS) {
		for (uint32_t point = 0; point < 2; point++) {
			uint64_t period = periods[point];
			uint64_t visits = period ? (now + TICK_NS) / period - now / period : 0;

			pace_observe(pace, point, visits, TICK_NS);
		}
	}
}

static struct coz_experiment choose(const struct pace *pace)
{
	struct coz_experiment experiment = { 0 };

	g_assert_true(pace_choose(pace, 0, &experiment));
	return experiment;
}

static void test_every_rate_gets_a_window_that_can_close(void)
{
	for (uint64_t period = 100; period < 300 * NS_PER_SECOND; period += period / 3) {
		struct pace pace = { 0 };
		struct coz_experiment chosen;
		uint64_t window;

		visit(&pace, period, SILENT, MAX(10 * period, NS_PER_SECOND));
		chosen = choose(&pace);
		window = MAX(chosen.length_ns, chosen.min_visits * period);
		g_assert_cmpuint(chosen.min_visits, >=, CLAMP(0.7 * NS_PER_SECOND / period, 1, 5));
		g_assert_cmpuint(chosen.length_ns, >=, 50 * NS_PER_MS);
		g_assert_cmpuint(chosen.length_ns, >=, MIN(15 * period, NS_PER_SECOND));
		g_assert_cmpuint(chosen.length_ns, <=, MAX(30 * period, 50 * NS_PER_MS));
		g_assert_cmpuint(chosen.deadline_ns, >, chosen.warmup_ns + window + 2 * period);
		g_assert_cmpuint(window, <=, MAX(period, 2 * NS_PER_SECOND));
	}
}

static void test_length_follows_the_rate(void)
{
	struct pace pace = { 0 };

	visit(&pace, SILENT, SILENT, 5 * NS_PER_SECOND);
	visit(&pace, NS_PER_MS, SILENT, TICK_NS);
	g_assert_cmpuint(choose(&pace).length_ns, ==, 50 * NS_PER_MS);
	visit(&pace, 100 * NS_PER_MS, SILENT, 15 * NS_PER_SECOND);
	g_assert_cmpuint(choose(&pace).length_ns, ==, NS_PER_SECOND);
	visit(&pace, NS_PER_MS, SILENT, 2 * NS_PER_SECOND);
	g_assert_cmpuint(choose(&pace).length_ns, ==, 50 * NS_PER_MS);
}

static void test_start_up_is_not_taken_for_a_slow_rate(void)
{
	for (uint64_t first_visits = 1; first_visits < 20; first_visits++) {
		struct pace pace = { 0 };

		pace_observe(&pace, 0, first_visits, 800 * NS_PER_MS);
		g_assert_false(pace_ready(&pace));
		visit(&pace, NS_PER_MS, SILENT, TICK_NS);
		g_assert_cmpuint(choose(&pace).length_ns, ==, 50 * NS_PER_MS);
	}
}

static void test_a_rare_point_is_timed_from_its_first_visit(void)
{
	const uint64_t period = 12 * NS_PER_SECOND;
	struct pace pace = { 0 };

	visit(&pace, period, SILENT, period);
	g_assert_false(pace_ready(&pace));
	visit(&pace, SILENT, SILENT, 2 * NS_PER_SECOND);
	g_assert_cmpuint(choose(&pace).min_visits, ==, 1);
	g_assert_cmpuint(choose(&pace).deadline_ns, >, 4 * period);
	visit(&pace, SILENT, SILENT, 10 * period);
	g_assert_false(pace_ready(&pace));
}

static void test_targets_are_chosen_all_through_a_rare_period(void)
{
	const uint64_t period = 10 * NS_PER_SECOND;
	unsigned int fifths = 0;

	for (int windows = 0; windows < 12; windows++) {
		struct pace pace = { 0 };
		uint64_t waited = 0;

		visit(&pace, period, SILENT, 3 * period);
		for (int i = 0; i < windows; i++)
			pace_note_window(&pace, true);
		for (; !pace_choice_is_due(&pace); waited += TICK_NS)
			visit(&pace, SILENT, SILENT, TICK_NS);
		g_assert_cmpuint(waited + choose(&pace).warmup_ns, <, period);
		fifths |= 1U << 5 * waited / period;
	}
	g_assert_cmphex(fifths & 0xf, ==, 0xf);
}

/* Only with requests in flight: else the program was idle, and that window is better dropped. */
static void test_deadlines_outlast_stalls_in_requests(void)
{
	for (uint64_t in_flight = 0; in_flight <= 1; in_flight++) {
		struct coz_latency latency = { .session.in_flight = in_flight };
		struct coz_result cut = { .window = COZ_WINDOW_CUT };
		struct coz_experiment experiment;
		struct pace pace = { 0 };

		visit(&pace, NS_PER_MS, SILENT, NS_PER_SECOND);
		experiment = choose(&pace);
		visit(&pace, SILENT, SILENT, 2 * NS_PER_SECOND);
		g_assert_false(pace_weigh_window(&pace, &experiment, &cut, &latency));
		visit(&pace, NS_PER_MS, SILENT, 10 * NS_PER_SECOND);
		g_assert_cmpint(choose(&pace).deadline_ns > 2 * NS_PER_SECOND, ==, in_flight);
	}
}

static void check_mature(uint64_t period_ms, double length_ms)
{
	struct pace pace = { 0 };
	struct coz_experiment half, full;

	visit(&pace, period_ms * NS_PER_MS, SILENT, 20 * NS_PER_SECOND);
	g_assert_true(pace_choose(&pace, PACE_MATURE / 2, &half));
	g_assert_true(pace_choose(&pace, PACE_MATURE, &full));
	g_assert_cmpfloat_with_epsilon(full.length_ns / 1e6, length_ms, length_ms / 50);
	g_assert_cmpfloat_with_epsilon(full.warmup_ns / 1e6, length_ms / 3, length_ms / 50);
	g_assert_cmpfloat_with_epsilon(half.length_ns,
				       (choose(&pace).length_ns + full.length_ns) / 2.0, 2);
	g_assert_cmpuint(full.deadline_ns, >, 2 * (full.warmup_ns + full.length_ns));
}

static void test_windows_grow_with_maturity(void)
{
	check_mature(1, 200);
	check_mature(4, 250);
	check_mature(10, 250);
	check_mature(50, 1000);
}

static void test_missed_deadlines_lengthen_for_a_while(void)
{
	struct pace pace = { 0 };

	visit(&pace, NS_PER_MS, SILENT, NS_PER_SECOND);
	pace_note_window(&pace, false);
	g_assert_cmpuint(choose(&pace).length_ns, ==, 100 * NS_PER_MS);
	for (int i = 0; i < 2000; i++)
		pace_note_window(&pace, false);
	g_assert_cmpuint(choose(&pace).length_ns, <=, 2 * NS_PER_SECOND);
	for (int i = 0; i < 20; i++)
		pace_note_window(&pace, true);
	g_assert_cmpuint(choose(&pace).length_ns, <, 55 * NS_PER_MS);
}

static void test_slowest_usable_point_paces(void)
{
	struct pace usable = { 0 }, rare = { 0 };

	visit(&usable, NS_PER_MS, 20 * NS_PER_MS, 5 * NS_PER_SECOND);
	g_assert_cmpuint(choose(&usable).window_point, ==, 1);
	visit(&rare, NS_PER_MS, 3 * NS_PER_SECOND, 9 * NS_PER_SECOND);
	g_assert_cmpuint(choose(&rare).window_point, ==, 0);
}

static void test_silent_point_stalls_no_other(void)
{
	struct pace pace = { 0 };
	struct coz_experiment unused;

	g_assert_false(pace_choose(&pace, 0, &unused));
	visit(&pace, NS_PER_MS, 20 * NS_PER_MS, 5 * NS_PER_SECOND);
	g_assert_false(pace_stalled(&pace, 1));
	visit(&pace, NS_PER_MS, SILENT, 300 * NS_PER_MS);
	g_assert_true(pace_stalled(&pace, 1));
	g_assert_cmpuint(choose(&pace).window_point, ==, 0);

	visit(&pace, SILENT, SILENT, NS_PER_SECOND);
	g_assert_false(pace_choose(&pace, 0, &unused));
	g_assert_false(pace_stalled(&pace, 0));
}

static void test_windows_span_the_long_waits_of_the_path(void)
{
	struct pace pace = { 0 };

	visit(&pace, NS_PER_MS, SILENT, NS_PER_SECOND);
	rhythm_note_path(&pace.rhythm, 100 * NS_PER_MS, COZ_WAIT_DISK, 100 * NS_PER_MS);
	g_assert_cmpuint(choose(&pace).warmup_ns, >=, 200 * NS_PER_MS);
	g_assert_cmpuint(choose(&pace).length_ns, >=, 200 * NS_PER_MS);
	/* One that was only a hiccup. */
	rhythm_note_path(&pace.rhythm, 10 * NS_PER_SECOND, COZ_WAIT_NONE, 0);
	g_assert_cmpuint(choose(&pace).length_ns, ==, 50 * NS_PER_MS);
}

static void test_under_a_quota_both_edges_fall_in_throttles(void)
{
	const uint64_t period = 80 * NS_PER_MS, throttle = 30 * NS_PER_MS;
	struct pace pace = { 0 };
	struct window window;

	visit(&pace, NS_PER_MS, SILENT, NS_PER_SECOND);
	for (int i = 1; i <= 20; i++) {
		/* Once, another CPU gives back time in mid-period. */
		if (i == 18)
			rhythm_note_throttle(&pace.rhythm, COZ_QUOTA_UNNAMED,
					     i * period - period / 2, throttle);
		rhythm_note_throttle(&pace.rhythm, COZ_QUOTA_UNNAMED, i * period + i % 2 * NS_PER_MS,
				     throttle);
	}
	for (pace.now = 20 * period; pace.now < 22 * period; pace.now += 7 * NS_PER_MS) {
		struct coz_experiment chosen = choose(&pace);

		g_assert_cmpuint(chosen.quota_period_ns, ==, period);
		g_assert_cmphex(chosen.critical_quotas, ==, 1 << COZ_QUOTA_UNNAMED);
		g_assert_cmpuint((pace.now + chosen.warmup_ns) % period, >, period - throttle);
		g_assert_cmpuint(chosen.length_ns % period, >, period - throttle);
		g_assert_cmpuint(chosen.warmup_ns, <=, period);

		g_assert_true(window_plan_control(&window, &pace, NULL));
		for (uint64_t late = pace.now; late < pace.now + 3 * period; late += 11 * NS_PER_MS) {
			uint64_t opens_at = late + window_experiment_at(&window, late).warmup_ns;

			g_assert_cmpuint(opens_at % period, >, period - throttle);
			g_assert_cmpuint(window_earliest_opening(&window, late), <=, opens_at);
		}
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/pace/every-rate", test_every_rate_gets_a_window_that_can_close);
	g_test_add_func("/pace/follows-the-rate", test_length_follows_the_rate);
	g_test_add_func("/pace/start-up", test_start_up_is_not_taken_for_a_slow_rate);
	g_test_add_func("/pace/rare-point", test_a_rare_point_is_timed_from_its_first_visit);
	g_test_add_func("/pace/rare-choices", test_targets_are_chosen_all_through_a_rare_period);
	g_test_add_func("/pace/stalls", test_deadlines_outlast_stalls_in_requests);
	g_test_add_func("/pace/maturity", test_windows_grow_with_maturity);
	g_test_add_func("/pace/missed-deadlines", test_missed_deadlines_lengthen_for_a_while);
	g_test_add_func("/pace/window_point", test_slowest_usable_point_paces);
	g_test_add_func("/pace/silent-point", test_silent_point_stalls_no_other);
	g_test_add_func("/pace/long-waits", test_windows_span_the_long_waits_of_the_path);
	g_test_add_func("/pace/quota", test_under_a_quota_both_edges_fall_in_throttles);
	return g_test_run();
}
