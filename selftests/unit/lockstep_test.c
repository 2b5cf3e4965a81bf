// SPDX-License-Identifier: GPL-2.0
/* Which programs need experiments in lockstep, and which windows may have it. */
#include <glib.h>

#include "plan/meetings.h"
#include "plan/window.h"

#define TICK_NS	(100 * NS_PER_MS)
#define POINTS	3

struct program {
	double busy_cpus;
	double spinning_cpus;	/* of those */
	double unpausable_cpus;	/* likewise */
	uint64_t hand_overs;	/* in a tick, like the next two */
	uint64_t preemptions;
	uint64_t visits;	/* of each point */
};

static const struct program one_thread = { .busy_cpus = 1 };
static const struct program taking_turns = { .busy_cpus = 1, .hand_overs = 40 };
static const struct program ping_pong = { .busy_cpus = 1, .hand_overs = 10000 };
static const struct program real_time = { .busy_cpus = 2, .spinning_cpus = 1, .unpausable_cpus = 0.5 };
static const struct program independent = { .busy_cpus = 4 };
static const struct program meeting_often = { .busy_cpus = 4, .hand_overs = 10000 };
static const struct program spinning = { .busy_cpus = 2, .spinning_cpus = 1 };
static const struct program idle;

struct watcher {
	struct meetings meetings;
	struct coz_tally tally;
};

/* Gives the verdict after that time. */
static bool watch(struct watcher *watcher, struct program program, unsigned int seconds)
{
	for (uint64_t ns = 0; ns < seconds * NS_PER_SECOND; ns += TICK_NS) {
		struct coz_tally before = watcher->tally;

		watcher->tally.samples += (uint64_t)(program.busy_cpus * TICK_NS / NS_PER_MS);
		watcher->tally.sampled_ns += (uint64_t)(program.busy_cpus * TICK_NS);
		watcher->tally.spinning_ns += (uint64_t)(program.spinning_cpus * TICK_NS);
		watcher->tally.unpausable_ns += (uint64_t)(program.unpausable_cpus * TICK_NS);
		for (size_t point = 1; point <= POINTS; point++)
			watcher->tally.visits[point] += program.visits;
		watcher->tally.preemptions += program.preemptions;
		watcher->tally.hand_overs += program.hand_overs;
		meetings_observe(&watcher->meetings, &before, &watcher->tally, TICK_NS);
	}
	return watcher->meetings.need_lockstep;
}

static bool needs_lockstep(struct program program)
{
	return watch(&(struct watcher){ 0 }, program, 5);
}

static void test_threads_that_spin_or_often_meet_need_it(void)
{
	g_assert_true(needs_lockstep(spinning));
	g_assert_true(needs_lockstep(meeting_often));
	g_assert_true(needs_lockstep(ping_pong));
	g_assert_true(needs_lockstep((struct program){ .busy_cpus = 1, .preemptions = 30 }));
}

static void test_others_do_not(void)
{
	g_assert_false(needs_lockstep(idle));
	g_assert_false(needs_lockstep(one_thread));
	g_assert_false(needs_lockstep(taking_turns));
	g_assert_false(needs_lockstep(independent));
	g_assert_false(needs_lockstep(real_time));
}

static void test_frequent_visits_only_favour_it(void)
{
	struct watcher often = { 0 }, seldom = { 0 };

	g_assert_false(watch(&often, (struct program){ .busy_cpus = 1, .visits = 1000 }, 5));
	g_assert_true(often.meetings.favour_lockstep);
	watch(&seldom, (struct program){ .busy_cpus = 1, .visits = 100 }, 5);
	g_assert_false(seldom.meetings.favour_lockstep);
}

static void test_pauses_do_not_end_it(void)
{
	struct program near_limit = { .busy_cpus = 1, .hand_overs = 120 }, paused = near_limit;
	struct watcher watcher = { 0 };

	paused.hand_overs /= 2;
	g_assert_false(needs_lockstep(paused));
	g_assert_true(watch(&watcher, near_limit, 5));
	g_assert_true(watch(&watcher, paused, 60));
}

static void test_idle_time_changes_nothing(void)
{
	const struct program programs[] = { spinning, meeting_often, one_thread, taking_turns };

	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
		struct watcher watcher = { 0 };
		bool verdict = watch(&watcher, programs[i], 5);

		g_assert_cmpint(watch(&watcher, idle, 600), ==, verdict);
	}
}

static void test_the_verdict_follows_the_program(void)
{
	struct watcher watcher = { 0 };

	g_assert_false(watch(&watcher, one_thread, 600));
	g_assert_true(watch(&watcher, spinning, 10));
	g_assert_false(watch(&watcher, one_thread, 120));
}

static const struct target line = { .name = "a.c", .line = 1 };
static const struct choice wanted = { .target = &line, .in_lockstep = true, .speedup = 50 };

static struct pace steady_pace(void)
{
	struct pace pace = { 0 };

	for (int i = 0; i < 10; i++)
		pace_observe(&pace, 0, 100, TICK_NS);
	return pace;
}

static uint32_t flags_of(const struct pace *pace, struct choice choice)
{
	struct window window;

	g_assert_true(window_plan_experiment(&window, pace, NULL, choice, false));
	return window.experiment.flags;
}

static void test_a_window_has_it_if_asked(void)
{
	struct choice unasked = wanted, baseline = wanted;
	struct pace pace = steady_pace();
	struct window window;

	unasked.in_lockstep = false;
	baseline.speedup = 0;
	g_assert_cmphex(flags_of(&pace, wanted), ==, COZ_EXPERIMENT_LOCKSTEP);
	g_assert_cmphex(flags_of(&pace, unasked), ==, 0);
	g_assert_cmphex(flags_of(&pace, baseline), ==, COZ_EXPERIMENT_LOCKSTEP);

	g_assert_true(window_plan_control(&window, &pace, &line));
	g_assert_cmphex(window.experiment.flags, ==, 0);
	g_assert_true(window_plan_check(&window, &pace, NULL));
	g_assert_cmphex(window.experiment.flags, ==, COZ_EXPERIMENT_SLOWDOWN);
}

static void test_of_the_waits_only_that_for_a_cpu_rules_it_out(void)
{
	struct target wait = { .kind = TARGET_WAIT, .name = "cpu" };
	struct pace pace = steady_pace();
	struct choice choice = wanted;

	choice.target = &wait;
	g_assert_cmphex(flags_of(&pace, choice), ==, 0);
	wait.name = "disk";
	g_assert_cmphex(flags_of(&pace, choice), ==, COZ_EXPERIMENT_LOCKSTEP);
}

static void test_under_a_quota_only_spinning_needs_it(void)
{
	struct watcher spinner = { 0 }, sleeper = { 0 };
	struct rhythm rhythms[3] = { [1].throttled_until = NS_PER_SECOND };

	rhythms[2].quotas[COZ_QUOTA_FIRST_NAMED].critical_until = NS_PER_SECOND;
	watch(&spinner, spinning, 5);
	watch(&sleeper, meeting_often, 5);
	for (size_t i = 0; i < G_N_ELEMENTS(rhythms); i++) {
		g_assert_true(meetings_matter(&spinner.meetings, &rhythms[i]));
		g_assert_cmpint(meetings_matter(&sleeper.meetings, &rhythms[i]), ==, !i);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/meetings/needed", test_threads_that_spin_or_often_meet_need_it);
	g_test_add_func("/meetings/not-needed", test_others_do_not);
	g_test_add_func("/meetings/visits", test_frequent_visits_only_favour_it);
	g_test_add_func("/meetings/pauses", test_pauses_do_not_end_it);
	g_test_add_func("/meetings/idle", test_idle_time_changes_nothing);
	g_test_add_func("/meetings/change", test_the_verdict_follows_the_program);
	g_test_add_func("/window/lockstep", test_a_window_has_it_if_asked);
	g_test_add_func("/window/waits", test_of_the_waits_only_that_for_a_cpu_rules_it_out);
	g_test_add_func("/meetings/quota", test_under_a_quota_only_spinning_needs_it);
	return g_test_run();
}
