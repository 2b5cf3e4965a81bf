// SPDX-License-Identifier: GPL-2.0
/* Members that a cgroup's cpu.max throttles, which each kernel does in its own way. */
#include <kselftest_harness.h>

#include "domains.h"
#include "paths.h"
#include "session.h"
#include "support.h"

#define QUOTA		"10000 40000"
#define PERIOD_NS	(40 * MS)
#define BURN_NS		(150 * MS)
#define THROTTLED_NS	(3 * BURN_NS)
#define TOLERANCE	15

FIXTURE(quota) {
	struct worker *member;
	struct path path;
};

FIXTURE_VARIANT(quota) {
	const char *limit;
};

FIXTURE_VARIANT_ADD(quota, of_its_own_cgroup) { INNER "/cpu.max" };
FIXTURE_VARIANT_ADD(quota, of_a_parent) { OUTER "/cpu.max" };

FIXTURE_SETUP(quota)
{
	cgroups_create();
	write_text(TOP "/cgroup.subtree_control", "+cpu");
	write_text(OUTER "/cgroup.subtree_control", "+cpu");
	write_text(variant->limit, QUOTA);
	self->member = worker_new_in(INNER);
	worker_pin(self->member, 1);
	self->path = path_follow(session_open_on(self->member));
}

FIXTURE_TEARDOWN_PARENT(quota)
{
	write_text(OUTER "/cgroup.kill", "1");
	cgroups_remove();
	write_text(TOP "/cgroup.subtree_control", "-cpu");
}

TEST_F(quota, a_throttle_is_no_wait_for_a_cpu)
{
	long samples = 0, marked = 0;

	worker_call(self->member, job_burn_hot, BURN_NS);
	path_read(&self->path);
	EXPECT_NEAR(THROTTLED_NS, path_waited(&self->path, self->member, COZ_WAIT_THROTTLED),
		    TOLERANCE);
	EXPECT_LT(path_waited(&self->path, self->member, COZ_WAIT_CPU), PERIOD_NS / 4);
	for (size_t i = 0; i < self->path.count; i++) {
		samples += self->path.steps[i].link.type == COZ_TYPE_CPU;
		marked += !!(self->path.steps[i].flags & COZ_SAMPLE_QUOTA);
	}
	EXPECT_NEAR(samples, marked, 2 * TOLERANCE);
}

TEST_F(quota, throttles_shrink_with_the_cpu_time)
{
	struct coz_result result;

	session_begin(self->path.session, (struct coz_experiment){
		.speedup = COZ_SPEEDUP_SCALE / 2,
		.quota_period_ns = PERIOD_NS,
		.window_point = COZ_NO_WINDOW_POINT,
	});
	worker_call(self->member, job_burn_hot, BURN_NS);
	result = session_end(self->path.session);
	EXPECT_NEAR(THROTTLED_NS, result.tally.throttled_ns, TOLERANCE);
	EXPECT_NEAR(result.real_ns / 2, result.virtual_ns, TOLERANCE);
}

TEST_F(quota, that_is_not_used_up_throttles_nobody)
{
	struct worker *outsider = worker_new();

	write_text(variant->limit, "80000 40000");
	worker_pin(outsider, 1);
	worker_start(outsider, job_spin, 0);
	worker_call(self->member, job_burn_hot, BURN_NS);
	path_read(&self->path);
	EXPECT_EQ(0, path_waited(&self->path, self->member, COZ_WAIT_THROTTLED));
	EXPECT_GT(path_waited(&self->path, self->member, COZ_WAIT_CPU), BURN_NS / 4);
}

TEST_F(quota, its_members_come_and_go_and_outlive_the_module)
{
	struct worker *sibling = worker_new_thread(self->member);
	long rounds;

	worker_pin(sibling, 0);
	worker_start(self->member, job_spin, 100);
	worker_start(sibling, job_spin, 0);
	session_begin_unpaced(self->path.session, 80);
	for (int i = 0; i < 8; i++) {
		cgroup_move(i % 2 ? INNER : BESIDE, self->member->pid);
		nap(i % 2 ? 2 * PERIOD_NS + i * MS : MS);
	}
	EXPECT_GT(session_status(self->path.session).tally.throttled_ns, 0);
	path_close(&self->path);
	ASSERT_EQ(0, try_unload());
	rounds = sibling->rounds;
	EXPECT_TRUE(EVENTUALLY(sibling->rounds > rounds + 2));
	ASSERT_EQ(0, try_load());
}

TEST_HARNESS_MAIN
