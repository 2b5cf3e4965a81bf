// SPDX-License-Identifier: GPL-2.0
/* How long a program counts as starting. */
#include <glib.h>

#include "record/startup.h"
#include "symbols/machines.h"

#define TICK_NS (100 * NS_PER_MS)

/* It loads code every @load_s seconds up to @until_s, and uses @share of a CPU up to then. */
static double seconds_to_start(unsigned int load_s, unsigned int until_s, double share,
			       bool may_be_preparing)
{
	uint64_t until_ns = until_s * NS_PER_SECOND, now = 0;
	struct startup startup = { 0 };

	for (; !startup_is_over(&startup, now); now += TICK_NS) {
		if (load_s && now <= until_ns && now % (load_s * NS_PER_SECOND) == 0)
			startup_note_code(&startup, now);
		startup_note_work(&startup, now, (uint64_t)(share * (double)MIN(now, until_ns)),
				  may_be_preparing);
	}
	return (double)now / NS_PER_SECOND;
}

static void test_signs(void)
{
	g_assert_cmpfloat(seconds_to_start(0, 30, 1, false), ==, 5);
	g_assert_cmpfloat(seconds_to_start(0, 30, 0.02, true), ==, 5);
	g_assert_cmpfloat(seconds_to_start(0, 30, 0.5, true), ==, 35);
	g_assert_cmpfloat(seconds_to_start(4, 20, 0, false), ==, 25);
	g_assert_cmpfloat(seconds_to_start(6, 20, 0, false), ==, 5);
}

static void test_limit(void)
{
	g_assert_cmpfloat(seconds_to_start(1, 1000, 1, true), ==, 120);
}

static void test_machines(void)
{
	static const char *const machines[] = {
		"/opt/jdk/bin/java", "/opt/jdk/lib/server/libjvm.so", "node", "libnode.so.108",
		"python3", "python3.13t", "libpython3.12.so.1.0", "/bin/python3.11 (deleted)",
	};
	static const char *const others[] = {
		"/opt/java/server", "node_exporter", "perlin", "libnodes.so", "redis-server",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
		g_assert_true(names_virtual_machine(machines[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		g_assert_false(names_virtual_machine(others[i]));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/startup/signs", test_signs);
	g_test_add_func("/startup/limit", test_limit);
	g_test_add_func("/startup/machines", test_machines);
	return g_test_run();
}
