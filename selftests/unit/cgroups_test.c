// SPDX-License-Identifier: GPL-2.0
/* Which of a thread's cgroups has the quota that throttles it, in folders shaped like the kernel's. */
#include <glib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "kernel/cgroups.h"

static void make_cgroup(const char *folder, const char *limit, unsigned int throttled)
{
	g_autofree char *max = g_build_filename(folder, "cpu.max", NULL);
	g_autofree char *stat = g_build_filename(folder, "cpu.stat", NULL);
	g_autofree char *statistics = g_strdup_printf("usage_usec 7\nnr_periods 100\nnr_throttled %u\n",
						      throttled);

	g_assert_cmpint(g_mkdir_with_parents(folder, 0755), ==, 0);
	g_assert_true(g_file_set_contents(max, limit, -1, NULL));
	g_assert_true(g_file_set_contents(stat, statistics, -1, NULL));
}

static void assert_finds(const char *path, const char *folder, uint64_t period_ms)
{
	struct coz_cgroup_quota quota;
	struct stat status;

	g_assert_true(cgroups_find_quota("mount", path, &quota));
	g_assert_cmpint(stat(folder, &status), ==, 0);
	g_assert_cmpuint(quota.cgroup, ==, status.st_ino);
	g_assert_cmpuint(quota.period_ns, ==, period_ms * NS_PER_MS);
}

static void test_the_one_that_throttles_most_is_found(void)
{
	make_cgroup("mount/pod", "50000 100000\n", 40);
	make_cgroup("mount/pod/tight", "5000 20000\n", 90);
	make_cgroup("mount/pod/loose", "90000 100000\n", 1);
	make_cgroup("mount/pod/lifted", "max 100000\n", 99);
	assert_finds("/pod/tight", "mount/pod/tight", 20);
	assert_finds("/pod/tight/without/controller", "mount/pod/tight", 20);
	assert_finds("/pod/loose", "mount/pod", 100);
	assert_finds("/pod/lifted", "mount/pod", 100);
}

static void test_the_root_of_a_namespace_may_have_it(void)
{
	struct coz_cgroup_quota quota;

	make_cgroup("mount", "50000 100000\n", 40);
	assert_finds("/", "mount", 100);
	assert_finds("/child", "mount", 100);
	g_assert_false(cgroups_find_quota("mount", "/../elsewhere", &quota));
}

static void test_no_other_text_is_a_quota(void)
{
	static const char *const limits[] = { "", "5000", "5000 0\n", "5000 -1\n", "5000 1000001\n" };
	struct coz_cgroup_quota quota;

	make_cgroup("other/unused", "50000 100000\n", 0);
	g_assert_false(cgroups_find_quota("other", "/unused", &quota));
	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
		make_cgroup("other/odd", limits[i], 50);
		g_assert_false(cgroups_find_quota("other", "/odd", &quota));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/cgroups/levels", test_the_one_that_throttles_most_is_found);
	g_test_add_func("/cgroups/namespace", test_the_root_of_a_namespace_may_have_it);
	g_test_add_func("/cgroups/none", test_no_other_text_is_a_quota);
	return g_test_run();
}
