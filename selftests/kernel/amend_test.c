// SPDX-License-Identifier: GPL-2.0
/* An experiment that runs can be given spin loops, and can enter the lockstep. */
#include <kselftest_harness.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define WATCH_NS (100 * MS)

FIXTURE(running) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(running)
{
	self->worker = worker_new();
	worker_pin(self->worker, 1);
	pin_self(0);
	self->session = session_open_on(self->worker);
}

FIXTURE_TEARDOWN(running)
{
	close(self->session);
}

static int try_amend(int session, const struct coz_range *spins, uint32_t count, uint32_t flags)
{
	return try_ioctl(session, COZ_IOC_AMEND,
			 &(struct coz_amendment){ (uintptr_t)spins, count, flags });
}

static struct coz_tally watch(int session)
{
	struct coz_tally before = session_status(session).tally, after;

	nap(WATCH_NS);
	after = session_status(session).tally;
	return (struct coz_tally){ .spinning_ns = after.spinning_ns - before.spinning_ns,
				   .paused_ns = after.paused_ns - before.paused_ns };
}

TEST_F(running, a_bad_amendment_is_refused_and_changes_nothing)
{
	struct coz_range spin = hot_range(session_add_program(self->session));
	struct coz_range unordered[] = { spin, spin };
	struct coz_tally tally;

	worker_start(self->worker, job_spin, 100);
	EXPECT_EQ(ENOENT, try_amend(self->session, &spin, 1, 0));
	session_begin_unpaced(self->session, 0);
	ASSERT_EQ(0, try_amend(self->session, &spin, 1, 0));

	EXPECT_EQ(EFAULT, try_ioctl(self->session, COZ_IOC_AMEND, NULL));
	EXPECT_EQ(EFAULT, try_amend(self->session, NULL, 1, COZ_EXPERIMENT_LOCKSTEP));
	EXPECT_EQ(EINVAL, try_amend(self->session, unordered, 2, COZ_EXPERIMENT_LOCKSTEP));
	EXPECT_EQ(EINVAL, try_amend(self->session, &spin, COZ_MAX_RANGES + 1, 0));
	EXPECT_EQ(EINVAL, try_amend(self->session, NULL, 0, COZ_EXPERIMENT_SLOWDOWN));
	tally = watch(self->session);
	EXPECT_GT(tally.spinning_ns, WATCH_NS / 2);
	EXPECT_EQ(0, tally.paused_ns);
}

TEST_F(running, lockstep_is_refused_where_it_would_have_been_at_the_start)
{
	struct coz_experiment others[] = {
		{ .flags = COZ_EXPERIMENT_SLOWDOWN },
		{ .selector.flags = COZ_SELECT_ANY_CODE | COZ_SELECT_ONLY_WAITS,
		  .selector.waits = 1 << COZ_WAIT_CPU },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		others[i].deadline_ns = PATIENCE;
		ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_BEGIN, &others[i]));
		EXPECT_EQ(EINVAL, try_amend(self->session, NULL, 0, COZ_EXPERIMENT_LOCKSTEP));
		EXPECT_EQ(0, try_amend(self->session, NULL, 0, 0));
		session_end(self->session);
	}
}

TEST_F(running, spin_loops_are_replaced)
{
	struct coz_range spin = hot_range(session_add_program(self->session));

	worker_start(self->worker, job_spin, 100);
	session_begin_unpaced(self->session, 0);
	EXPECT_EQ(0, watch(self->session).spinning_ns);
	ASSERT_EQ(0, try_amend(self->session, &spin, 1, 0));
	EXPECT_GT(watch(self->session).spinning_ns, WATCH_NS / 2);
	ASSERT_EQ(0, try_amend(self->session, NULL, 0, 0));
	EXPECT_EQ(0, watch(self->session).spinning_ns);
}

TEST_F(running, it_enters_the_lockstep_and_stays_there)
{
	worker_start(self->worker, job_spin, 0);
	session_begin_unpaced(self->session, 0);
	EXPECT_EQ(0, watch(self->session).paused_ns);
	ASSERT_EQ(0, try_amend(self->session, NULL, 0, COZ_EXPERIMENT_LOCKSTEP));
	EXPECT_GT(watch(self->session).paused_ns, WATCH_NS / COZ_STEP_PARTS / 2);
	ASSERT_EQ(0, try_amend(self->session, NULL, 0, 0));
	EXPECT_GT(watch(self->session).paused_ns, WATCH_NS / COZ_STEP_PARTS / 2);
}

static long job_work_and_visit(long ns)
{
	for (;;) {
		burn_hot(ns);
		progress();
		nap(1);
	}
	return 0;
}

static int64_t virtual_ns_a_visit(int session, bool amends)
{
	struct coz_result result;

	session_begin_unpaced(session, 50);
	nap(WATCH_NS);
	REQUIRE(try_amend(session, NULL, 0, amends ? COZ_EXPERIMENT_LOCKSTEP : 0) == 0);
	nap(3 * WATCH_NS);
	result = session_end(session);
	return result.virtual_ns / result.tally.visits[0];
}

/* Between sleeps, a thread is credited by what its earlier samples have shown. */
TEST_F(running, no_time_is_credited_twice_once_it_has)
{
	int64_t plain_ns, amended_ns;

	session_add_probe(self->session, progress, 0);
	worker_start(self->worker, job_work_and_visit, 2 * MS);
	plain_ns = virtual_ns_a_visit(self->session, false);
	amended_ns = virtual_ns_a_visit(self->session, true);
	EXPECT_GT(amended_ns, plain_ns * 85 / 100);
	/* Under sanitizers, a step costs far more than its hold. */
	if (kernel_slowness() > 1)
		return;
	EXPECT_LT(amended_ns, plain_ns * 115 / 100);
}

TEST_HARNESS_MAIN
