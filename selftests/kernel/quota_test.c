// SPDX-License-Identifier: GPL-2.0
/* Members that a cgroup's cpu.max throttles, which each kernel does in its own way. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "../burn.h"
#include "code.h"
#include "domains.h"
#include "paths.h"
#include "session.h"
#include "support.h"

#define QUOTA		"10000 40000"
#define PERIOD_NS	(40 * MS)
#define BURN_NS		(150 * MS)
#define TOLERANCE	15

FIXTURE(quota) {
	struct worker *member;
	struct path path;
};

FIXTURE_VARIANT(quota) {
	const char *cgroup;
	const char *limit;
};

FIXTURE_VARIANT_ADD(quota, of_its_own_cgroup) { INNER, INNER "/cpu.max" };
FIXTURE_VARIANT_ADD(quota, of_a_parent) { OUTER, OUTER "/cpu.max" };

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
	write_text(BESIDE "/cgroup.kill", "1");
	cgroups_remove();
	write_text(TOP "/cgroup.subtree_control", "-cpu");
}

static int try_name(int session, uint64_t cgroup, uint64_t period_ns)
{
	return try_ioctl(session, COZ_IOC_NAME_QUOTA, &(struct coz_cgroup_quota){ cgroup, period_ns });
}

static void name(int session, const char *cgroup)
{
	struct stat status;

	REQUIRE(stat(cgroup, &status) == 0 && try_name(session, status.st_ino, PERIOD_NS) == 0);
}

static int quota_of(struct path *path, struct worker *worker)
{
	worker_call(worker, job_burn_hot, PERIOD_NS);
	path_read(path);
	REQUIRE(path->count);
	return path->steps[path->count - 1].quota;
}

/* A busy member on the other CPU, outside the fixture's quota. */
static void add_neighbour(int session, const char *limit, long hot_percent)
{
	struct worker *neighbour = worker_new_in(BESIDE);

	write_text(BESIDE "/cpu.max", limit);
	worker_pin(neighbour, 0);
	session_add_target(session, neighbour);
	worker_start(neighbour, job_spin, hot_percent);
}

static long job_burn_and_time_absence(long ns)
{
	int64_t began = now() - thread_cpu_ns();

	burn_hot(ns);
	return now() - thread_cpu_ns() - began;
}

/* Gives the time off the CPU. That depends on where in a period the work begins, and on the ticks. */
static int64_t burn_throttled(struct worker *member)
{
	int64_t throttled_ns = worker_call(member, job_burn_and_time_absence, BURN_NS);

	REQUIRE(throttled_ns > 2 * BURN_NS);
	return throttled_ns;
}

TEST_F(quota, a_throttle_is_no_wait_for_a_cpu)
{
	int64_t throttled_ns = burn_throttled(self->member);
	long samples = 0, marked = 0;

	path_read(&self->path);
	EXPECT_NEAR(throttled_ns, path_waited(&self->path, self->member, COZ_WAIT_THROTTLED),
		    TOLERANCE);
	EXPECT_LT(path_waited(&self->path, self->member, COZ_WAIT_CPU), PERIOD_NS / 4);
	for (size_t i = 0; i < self->path.count; i++) {
		samples += self->path.steps[i].link.type == COZ_TYPE_CPU;
		marked += self->path.steps[i].link.type == COZ_TYPE_CPU &&
			  self->path.steps[i].quota == COZ_QUOTA_UNNAMED;
	}
	EXPECT_NEAR(samples, marked, 2 * TOLERANCE);
}

TEST_F(quota, a_throttle_is_no_time_in_a_queue)
{
	struct worker *second = worker_new_thread(self->member);
	struct coz_tally tally;

	session_begin_unpaced(self->path.session, 0);
	worker_start(second, job_spin, 0);
	worker_call(self->member, job_burn_hot, BURN_NS / 2);
	tally = session_end(self->path.session).tally;
	/* One of the two queues while the other runs. */
	EXPECT_GT(tally.queued_ns, 0);
	EXPECT_LT(tally.queued_ns, tally.sampled_ns * 3 / 2);
}

TEST_F(quota, throttles_shrink_with_the_cpu_time)
{
	struct coz_result result;
	int64_t throttled_ns;

	session_begin(self->path.session, (struct coz_experiment){
		.speedup = COZ_SPEEDUP_SCALE / 2,
		.quota_period_ns = PERIOD_NS,
		.window_point = COZ_NO_WINDOW_POINT,
	});
	throttled_ns = burn_throttled(self->member);
	result = session_end(self->path.session);
	EXPECT_NEAR(throttled_ns, result.tally.throttled_ns, TOLERANCE);
	EXPECT_NEAR(result.real_ns / 2, result.virtual_ns, TOLERANCE);
}

TEST_F(quota, a_member_is_under_the_nearest_that_is_named)
{
	name(self->path.session, BESIDE);
	EXPECT_EQ(COZ_QUOTA_UNNAMED, quota_of(&self->path, self->member));
	name(self->path.session, OUTER);
	name(self->path.session, OUTER);
	EXPECT_EQ(COZ_QUOTA_FIRST_NAMED + 1, quota_of(&self->path, self->member));
	name(self->path.session, INNER);
	EXPECT_EQ(COZ_QUOTA_FIRST_NAMED + 2, quota_of(&self->path, self->member));
	cgroup_move(BESIDE, self->member->pid);
	EXPECT_EQ(COZ_QUOTA_FIRST_NAMED, quota_of(&self->path, self->member));
}

TEST_F(quota, each_has_an_account_of_its_own)
{
	struct coz_result result;

	name(self->path.session, variant->cgroup);
	name(self->path.session, BESIDE);
	add_neighbour(self->path.session, "20000 40000", 0);
	session_add_probe(self->path.session, progress, 0);
	worker_start(self->member, job_spin_and_visit, 100);
	session_begin(self->path.session, (struct coz_experiment){
		.speedup = COZ_SPEEDUP_SCALE / 2, .warmup_ns = 2 * PERIOD_NS, .length_ns = SECOND,
	});
	ASSERT_TRUE(session_poll(self->path.session, 10 * SECOND));
	result = session_end(self->path.session);
	EXPECT_NEAR(result.real_ns / 2, result.virtual_ns, TOLERANCE);
}

TEST_F(quota, that_is_critical_is_wasted_in_step_with_a_gain_outside_it)
{
	struct coz_result results[2];

	name(self->path.session, variant->cgroup);
	add_neighbour(self->path.session, "max", 20);
	session_add_probe(self->path.session, progress, 0);
	worker_start(self->member, job_spin_and_visit, 0);
	for (int i = 0; i < 2; i++) {
		session_begin(self->path.session, (struct coz_experiment){
			.speedup = i * COZ_SPEEDUP_SCALE / 2,
			.critical_quotas = 1 << COZ_QUOTA_FIRST_NAMED,
			.warmup_ns = 2 * PERIOD_NS, .length_ns = SECOND,
		});
		ASSERT_TRUE(session_poll(self->path.session, 10 * SECOND));
		results[i] = session_end(self->path.session);
	}
	EXPECT_NEAR(results[1].real_ns / 2, results[1].virtual_ns, TOLERANCE);
	EXPECT_NEAR(results[0].virtual_ns / results[0].tally.visits[0],
		    results[1].virtual_ns / results[1].tally.visits[0], TOLERANCE);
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
	name(self->path.session, variant->cgroup);
	add_neighbour(self->path.session, "max", 100);
	session_begin(self->path.session, (struct coz_experiment){
		.speedup = COZ_SPEEDUP_SCALE * 8 / 10,
		.critical_quotas = 1 << COZ_QUOTA_FIRST_NAMED,
		.window_point = COZ_NO_WINDOW_POINT,
	});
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

TEST(names_have_limits)
{
	int session = session_open();

	EXPECT_EQ(EINVAL, try_name(session, 1, 0));
	EXPECT_EQ(EINVAL, try_name(session, 1, COZ_MAX_DEADLINE_NS + 1));
	for (int number = COZ_QUOTA_FIRST_NAMED; number < COZ_MAX_QUOTAS; number++)
		EXPECT_EQ(0, try_name(session, number, PERIOD_NS));
	EXPECT_EQ(ENOSPC, try_name(session, COZ_MAX_QUOTAS, PERIOD_NS));
	EXPECT_EQ(0, try_name(session, COZ_QUOTA_FIRST_NAMED, COZ_MAX_DEADLINE_NS));
}

TEST_HARNESS_MAIN
