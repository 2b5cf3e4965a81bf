// SPDX-License-Identifier: GPL-2.0
/* The times of an experiment's steps, which each CPU works out by itself, and what they hold up. */
#include "base/clock.h"
#include "clock/quota.h"

#define SEEDS	200
#define STEPS	1000
#define YEAR_NS	(365ULL * 24 * 3600 * NS_PER_SECOND)

struct timeline {
	GRand *random;
	u32 period_ns;
	u64 start;
};

/* Any period that a plan can have, from a machine's boot to ten years later. */
static struct timeline timeline_of(u32 seed)
{
	GRand *random = g_rand_new_with_seed(seed);
	u32 period_ns = g_rand_int_range(random, COZ_MIN_STEP_NS, COZ_MAX_STEP_NS + 1);

	if (seed < 2)
		return (struct timeline){ random, seed ? COZ_MAX_STEP_NS : COZ_MIN_STEP_NS, 0 };
	return (struct timeline){ random, period_ns,
				  (u64)(g_rand_double(random) * 10 * YEAR_NS) >> seed % 24 };
}

static void test_the_next_step_is_later_and_neither_close_nor_far(void)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct timeline line = timeline_of(seed);
		u64 step = coz_steps_next(line.period_ns, line.start);

		g_assert_cmpuint(step, >, line.start);
		for (int i = 0; i < STEPS; i++) {
			u64 next = coz_steps_next(line.period_ns, step);

			g_assert_cmpuint(next, >=, step + line.period_ns / 2);
			g_assert_cmpuint(next, <=, step + line.period_ns * 3 / 2);
			step = next;
		}
		g_rand_free(line.random);
	}
}

static void test_cpus_agree_whenever_they_ask(void)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct timeline line = timeline_of(seed);
		u64 step = coz_steps_next(line.period_ns, line.start);

		for (int i = 0; i < STEPS; i++) {
			u64 next = coz_steps_next(line.period_ns, step);
			u64 between = step + g_rand_int_range(line.random, 0, (int)(next - step));

			g_assert_cmpuint(coz_steps_next(line.period_ns, between), ==, next);
			g_assert_cmpuint(coz_steps_next(line.period_ns, next - 1), ==, next);
			step = next;
		}
		g_rand_free(line.random);
	}
}

static void test_gaps_vary_and_their_mean_is_the_period(void)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct timeline line = timeline_of(seed);
		u64 first = coz_steps_next(line.period_ns, line.start), step = first;
		unsigned int quarters[4] = { 0 };

		for (int i = 0; i < STEPS; i++) {
			u64 next = coz_steps_next(line.period_ns, step);

			quarters[MIN((next - step - line.period_ns / 2) * 4 / line.period_ns, 3)]++;
			step = next;
		}
		g_assert_cmpfloat_with_epsilon((double)(step - first) / STEPS / line.period_ns, 1,
					       1.0 / STEPS);
		/* The rarest, at either end, should have an eighth. */
		for (size_t i = 0; i < G_N_ELEMENTS(quarters); i++)
			g_assert_cmpuint(quarters[i], >, STEPS / 16);
		g_rand_free(line.random);
	}
}

static void test_a_plan_keeps_its_bounds(void)
{
	struct coz_steps last = { 0 };

	for (u32 cost_ns = 0; cost_ns <= COZ_MAX_STEP_NS; cost_ns += 125) {
		struct coz_steps plan = coz_steps_plan(cost_ns, cost_ns);

		g_assert_cmpuint(plan.period_ns, >=, MAX(last.period_ns, COZ_MIN_STEP_NS));
		g_assert_cmpuint(plan.period_ns, <=, COZ_MAX_STEP_NS);
		g_assert_cmpuint(plan.hold_ns, <=, plan.period_ns / COZ_STEP_PARTS);
		g_assert_cmpuint(plan.entry_ns, <=, plan.hold_ns / 2);
		g_assert_cmpuint(plan.hold_ns, >=, MIN(cost_ns, COZ_MAX_STEP_NS / COZ_STEP_PARTS));
		last = plan;
	}
	g_assert_cmpuint(coz_steps_plan(0, 0).period_ns, ==, COZ_MIN_STEP_NS);
	g_assert_cmpuint(last.period_ns, ==, COZ_MAX_STEP_NS);
}

static void test_the_cost_follows_a_change_but_not_a_stall(void)
{
	u32 cost_ns = 0;

	coz_steps_note_cost(&cost_ns, 4000);
	g_assert_cmpuint(cost_ns, ==, 4000);
	coz_steps_note_cost(&cost_ns, NS_PER_SECOND);
	g_assert_cmpuint(cost_ns, <=, 5000);
	for (int i = 0; i < 100; i++)
		coz_steps_note_cost(&cost_ns, 20000);
	g_assert_cmpfloat_with_epsilon(cost_ns, 20000, 100);
	for (int i = 0; i < 100; i++)
		coz_steps_note_cost(&cost_ns, U64_MAX);
	g_assert_cmpuint(cost_ns, ==, COZ_MAX_STEP_NS);
}

static struct coz_epoch *new_epoch(u32 speedup_percent)
{
	struct coz_epoch *epoch = g_aligned_alloc0(1, sizeof(*epoch), _Alignof(*epoch));

	epoch->id = 1;
	epoch->speedup = speedup_percent * (COZ_SPEEDUP_SCALE / 100);
	coz_enter_lockstep(epoch, coz_steps_plan(8000, 0));
	return epoch;
}

static void test_a_pause_that_an_outsider_draws_out_holds_up_nobody_else(void)
{
	g_autofree struct coz_epoch *epoch = new_epoch(0);
	struct coz_cpu_clock cpu = { 0 };
	struct coz_clock clock = { 0 };

	coz_clock_start(&clock, epoch, 0, 0);
	coz_clock_step(&clock, epoch, 0, COZ_WORKING);
	coz_clock_begin_pause(&clock);
	coz_clock_leave_cpu(&clock, epoch, &cpu);

	coz_clock_take_cpu(&clock, epoch, &cpu, NS_PER_SECOND, false);
	g_assert_cmpint(coz_clock_debt(&clock, epoch), <=, 0);
	coz_clock_end_pause(&clock);
	coz_clock_step(&clock, epoch, 0, COZ_WORKING);
	g_assert_cmpint(atomic64_read(&epoch->total), <, 2 * epoch->steps.period_ns);
}

static void pause_for(struct coz_clock *clock, struct coz_epoch *epoch, s64 ns)
{
	coz_clock_begin_pause(clock);
	coz_clock_update(clock, epoch, clock->updated + ns);
}

static void test_excused_spinning_is_cpu_time_saved(void)
{
	g_autofree struct coz_epoch *epoch = new_epoch(50);
	struct coz_clock worker = { 0 }, spinner = { 0 };

	coz_clock_update(&worker, epoch, 0);
	coz_clock_update(&spinner, epoch, 0);
	coz_clock_step(&worker, epoch, NS_PER_MS, COZ_SELECTED);
	coz_clock_step(&spinner, epoch, NS_PER_MS, COZ_SPINNING);
	pause_for(&spinner, epoch, coz_clock_due(&spinner, epoch));
	g_assert_cmpint(coz_clock_due(&spinner, epoch), ==, 0);
	g_assert_cmpint(spinner.saved_ns, ==, NS_PER_MS / 2 + epoch->steps.hold_ns);
}

static void test_a_spinner_wastes_its_quota_only_once(void)
{
	g_autofree struct coz_epoch *epoch = new_epoch(50);
	struct coz_quota quota = { .period_ns = COZ_DEFAULT_QUOTA_PERIOD_NS };
	struct coz_clock outside = { 0 }, spinner = { 0 };

	epoch->critical_quotas = 1 << COZ_QUOTA_UNNAMED;
	coz_quota_note_gain(COZ_QUOTA_NONE, epoch, &outside);
	coz_clock_update(&spinner, epoch, 0);
	coz_clock_update(&spinner, epoch, NS_PER_MS);
	coz_clock_step(&spinner, epoch, NS_PER_MS, COZ_SPINNING);
	g_assert_cmpint(coz_quota_to_waste(&quota, COZ_QUOTA_UNNAMED, epoch, &spinner), >, 0);
	pause_for(&spinner, epoch, 2 * NS_PER_MS);
	g_assert_cmpint(coz_clock_due(&spinner, epoch), ==, 0);
	g_assert_cmpint(coz_quota_to_waste(&quota, COZ_QUOTA_UNNAMED, epoch, &spinner), ==, 0);
}

static void throttle(struct coz_clock *clock, struct coz_epoch *epoch, u64 ns)
{
	struct coz_quota quota = { .period_ns = COZ_DEFAULT_QUOTA_PERIOD_NS };
	struct coz_cpu_clock cpu = { 0 };

	coz_clock_take_cpu(clock, epoch, &cpu, clock->updated + ns, false);
	coz_quota_release(&quota, COZ_QUOTA_UNNAMED, epoch, clock, &cpu, ns);
}

static void test_a_throttle_is_no_part_of_a_pause(void)
{
	g_autofree struct coz_epoch *epoch = new_epoch(50);
	struct coz_clock clock = { 0 };

	coz_clock_update(&clock, epoch, 0);
	coz_clock_begin_pause(&clock);
	atomic64_set(&epoch->total, 25 * NS_PER_MS);
	throttle(&clock, epoch, 50 * NS_PER_MS);
	g_assert_cmpint(clock.paid, ==, 0);
}

static void test_a_step_does_not_restore_what_a_quota_took_back(void)
{
	g_autofree struct coz_epoch *epoch = new_epoch(50);
	struct coz_clock throttled = { 0 }, other = { 0 };

	coz_clock_start(&throttled, epoch, 0, 0);
	coz_clock_start(&other, epoch, 0, 25 * NS_PER_MS);
	coz_clock_announce(&other, epoch);
	throttle(&throttled, epoch, 50 * NS_PER_MS);
	coz_clock_step(&other, epoch, 0, COZ_WORKING);
	g_assert_cmpint(atomic64_read(&epoch->total), ==, epoch->steps.hold_ns);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	g_test_add_func("/steps/later", test_the_next_step_is_later_and_neither_close_nor_far);
	g_test_add_func("/steps/agreement", test_cpus_agree_whenever_they_ask);
	g_test_add_func("/steps/gaps", test_gaps_vary_and_their_mean_is_the_period);
	g_test_add_func("/steps/plan", test_a_plan_keeps_its_bounds);
	g_test_add_func("/steps/cost", test_the_cost_follows_a_change_but_not_a_stall);
	g_test_add_func("/steps/outsider",
			test_a_pause_that_an_outsider_draws_out_holds_up_nobody_else);
	g_test_add_func("/steps/excused", test_excused_spinning_is_cpu_time_saved);
	g_test_add_func("/steps/waste", test_a_spinner_wastes_its_quota_only_once);
	g_test_add_func("/steps/throttle", test_a_throttle_is_no_part_of_a_pause);
	g_test_add_func("/steps/take-back", test_a_step_does_not_restore_what_a_quota_took_back);
	return g_test_run();
}
