// SPDX-License-Identifier: GPL-2.0
/* The bounds on what the members of a critical quota waste, at every speedup. */
#include <coz_abi.h>

#include "../../kmod/clock/quota.h"
#include "simulation/program.h"

#define OWN		COZ_QUOTA_FIRST_NAMED
#define LONGEST_SPIN_NS	(50 * MS)

static struct coz_epoch epoch;
static struct coz_clock waster, gainer;

static void begin(unsigned int percent)
{
	epoch = (struct coz_epoch){
		.id = epoch.id + 1,
		.speedup = COZ_SPEEDUP_SCALE * percent / 100,
		.critical_quotas = 1 << OWN,
	};
	coz_clock_start(&waster, &epoch, 0, 0);
	coz_clock_start(&gainer, &epoch, 0, 0);
}

/* Returns how long it then spins for. */
static uint64_t work(uint64_t ns)
{
	uint64_t spun_ns = 0, due_ns;

	coz_clock_update(&waster, &epoch, waster.updated + ns);
	coz_clock_begin_pause(&waster);
	while ((due_ns = coz_quota_to_waste(OWN, &epoch, &waster))) {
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
	g_assert_cmpuint(work(MS), ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/waste/short", test_spins_are_short_however_late_the_gain);
	g_test_add_func("/waste/renumbered", test_a_gain_under_its_old_number_is_its_own);
	return g_test_run();
}
