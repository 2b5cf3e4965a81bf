// SPDX-License-Identifier: GPL-2.0
/* Single rules for quotas: what the members of a critical one waste, and how long a throttle is. */
#include <coz_abi.h>

#include "../../kmod/clock/quota.h"
#include "../../kmod/path/path.h"
#include "simulation/program.h"

#define OWN		COZ_QUOTA_FIRST_NAMED
#define LONGEST_SPIN_NS	(50 * MS)

static struct coz_quota quota;
static struct coz_epoch epoch;
static struct coz_clock waster, gainer;

static void begin(unsigned int percent)
{
	epoch = (struct coz_epoch){
		.id = epoch.id + 1,
		.speedup = COZ_SPEEDUP_SCALE * percent / 100,
		.critical_quotas = 1 << OWN,
	};
	quota.period_ns = QUOTA_PERIOD_NS;
	coz_clock_start(&waster, &epoch, 0, 0);
	coz_clock_start(&gainer, &epoch, 0, 0);
}

/* Returns how long it then spins for. */
static uint64_t work(uint64_t ns)
{
	uint64_t spun_ns = 0, due_ns;

	coz_clock_update(&waster, &epoch, waster.updated + ns);
	coz_clock_begin_pause(&waster);
	while ((due_ns = coz_quota_to_waste(&quota, OWN, &epoch, &waster))) {
		spun_ns += due_ns;
		g_assert_cmpuint(spun_ns, <=, LONGEST_SPIN_NS);
		coz_clock_update(&waster, &epoch, waster.updated + due_ns);
	}
	coz_clock_end_pause(&waster);
	return spun_ns;
}

static void test_spins_are_short_however_late_the_gain(void)
{
	for (unsigned int percent = 0; percent <= 100; percent += 5) {
		double spun_ns = 0;

		begin(percent);
		g_assert_cmpuint(work(10000 * MS), ==, 0);
		coz_quota_note_gain(COZ_QUOTA_NONE, &epoch, &gainer);
		work(MS);
		for (int i = 0; i < 100; i++)
			spun_ns += work(MS);
		g_assert_cmpfloat_with_epsilon(100 * spun_ns / (spun_ns + 100 * MS), MIN(percent, 90),
					       0.1);
	}
}

static void test_a_gain_under_its_old_number_is_its_own(void)
{
	begin(50);
	for (uint8_t number = COZ_QUOTA_NONE; number <= OWN; number++)
		coz_quota_note_gain(number, &epoch, &gainer);
	work(MS);
	g_assert_cmpuint(work(MS), ==, 0);
}

static void test_a_long_system_call_is_made_up_for(void)
{
	begin(50);
	coz_quota_note_gain(COZ_QUOTA_NONE, &epoch, &gainer);
	work(MS);
	g_assert_cmpfloat_with_epsilon(work(20 * MS), 20 * MS, 0.1 * MS);
}

static void test_a_new_thread_wastes_from_its_start(void)
{
	begin(50);
	coz_quota_note_gain(COZ_QUOTA_NONE, &epoch, &gainer);
	g_assert_cmpfloat_with_epsilon(work(MS), MS, 0.1 * MS);
}

static void test_a_new_thread_wastes_nothing_that_it_has_saved(void)
{
	begin(50);
	coz_quota_note_gain(COZ_QUOTA_NONE, &epoch, &gainer);
	coz_clock_update(&waster, &epoch, MS);
	coz_clock_sample(&waster, &epoch, MS, true);
	g_assert_cmpuint(work(0), ==, 0);
}

static void test_any_period_ends_the_waste(void)
{
	begin(50);
	quota.period_ns = 1;
	coz_quota_note_gain(COZ_QUOTA_NONE, &epoch, &gainer);
	g_assert_cmpuint(work(10 * MS), <=, MS);
}

static void test_time_that_could_not_be_paused_is_not_made_up_for(void)
{
	begin(50);
	coz_quota_note_gain(COZ_QUOTA_NONE, &epoch, &gainer);
	work(MS);
	coz_clock_update(&waster, &epoch, waster.updated + 1000 * MS);
	coz_clock_forgive(&waster, &epoch);
	g_assert_cmpuint(work(MS), <=, 2 * MS);
}

static struct coz_cpu_path cpu;
static struct coz_path_peers peers;

/* Runs @thread from @from_ms until the quota stops it. Returns the throttle that it came out of. */
static uint64_t run_until_throttled(struct coz_path *thread, uint64_t from_ms, uint64_t to_ms)
{
	struct coz_absence absence = { 0 };

	coz_path_take_cpu(thread, &cpu, &peers, from_ms * MS, OWN, &absence);
	cpu.nr_samples = 0;
	coz_path_leave_cpu(thread, &cpu, &peers, to_ms * MS, 0);
	thread->throttled = true;
	coz_path_throttle(&cpu, OWN);
	return absence.throttled_ns / MS;
}

static void test_a_throttle_begins_when_the_quota_ran_out(void)
{
	struct coz_path first = { 0 }, waking = { .left = 90 * MS };

	run_until_throttled(&first, 0, 20);
	/* Some kernels let a thread that wakes meanwhile run until it returns to user mode. */
	g_assert_cmpuint(run_until_throttled(&waking, 90, 90), ==, 0);
	g_assert_cmpuint(run_until_throttled(&first, 100, 120), ==, 80);
	/* This one has had no turn for a whole period. */
	g_assert_cmpuint(run_until_throttled(&waking, 200, 220), ==, 80);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/waste/short", test_spins_are_short_however_late_the_gain);
	g_test_add_func("/waste/renumbered", test_a_gain_under_its_old_number_is_its_own);
	g_test_add_func("/waste/system-call", test_a_long_system_call_is_made_up_for);
	g_test_add_func("/waste/new-thread", test_a_new_thread_wastes_from_its_start);
	g_test_add_func("/waste/saved", test_a_new_thread_wastes_nothing_that_it_has_saved);
	g_test_add_func("/waste/tiny-period", test_any_period_ends_the_waste);
	g_test_add_func("/waste/forgiven", test_time_that_could_not_be_paused_is_not_made_up_for);
	g_test_add_func("/throttle/length", test_a_throttle_begins_when_the_quota_ran_out);
	return g_test_run();
}
