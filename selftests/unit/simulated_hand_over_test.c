// SPDX-License-Identifier: GPL-2.0
/* Single rules of the critical path: when a thread follows one that has just slept. */
#include "../../kmod/path/path.h"
#include "simulation/program.h"

#define SITE		1
#define SLEEP_NS	(1000 * MS)

static struct coz_cpu_path cpu;
static struct coz_path_peers peers;
static struct coz_path worker, sleeper;

static void take_cpu(struct coz_path *thread, uint64_t now)
{
	struct coz_absence absence = { 0 };

	coz_path_take_cpu(thread, &cpu, &peers, now, 0, &absence);
	cpu.nr_samples = 0;
}

/* The worker leaves at @left, for a CPU or a lock that it often waits for. True if it then follows. */
static bool follows(uint64_t left, bool is_lock)
{
	cpu = (struct coz_cpu_path){ 0 };
	worker = (struct coz_path){ .arrived = left - MS, .queued_ns = MS, .sites = { { SITE, MS } } };
	sleeper = (struct coz_path){
		.blocked = true, .wake = { .time = SLEEP_NS, .wait = COZ_WAIT_TIMER }
	};
	coz_path_leave_cpu(&worker, &cpu, &peers, left, is_lock ? SITE : 0);
	take_cpu(&sleeper, SLEEP_NS);
	g_assert_cmpuint(sleeper.head.slept_ns, ==, SLEEP_NS);
	if (is_lock)
		coz_path_wake(&sleeper, &worker, &cpu, SLEEP_NS + MS);
	coz_path_leave_cpu(&sleeper, &cpu, &peers, SLEEP_NS + MS, SITE);
	take_cpu(&worker, SLEEP_NS + MS);
	return worker.head.slept_ns == SLEEP_NS;
}

static void test_only_a_long_wait_follows_a_long_sleep(const void *is_lock)
{
	g_assert_false(follows(SLEEP_NS, is_lock));
	g_assert_true(follows(SLEEP_NS - 100 * MS, is_lock));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/sleeper/cpu", NULL, test_only_a_long_wait_follows_a_long_sleep);
	g_test_add_data_func("/sleeper/lock", "", test_only_a_long_wait_follows_a_long_sleep);
	return g_test_run();
}
