// SPDX-License-Identifier: GPL-2.0
/* However a session ends, its threads run free and the module can go. */
#include <kselftest_harness.h>

#include "code.h"
#include "session.h"
#include "support.h"

static long job_hold_session_at_full_speedup(long pid)
{
	int session = session_open();

	REQUIRE(try_add_target(session, pid) == 0);
	session_add_probe(session, progress, 0);
	session_begin_unpaced(session, 100);
	return 0;
}

/* Four members: one in the selected code, and three others that it holds back. */
FIXTURE(held) {
	struct worker *holder;
	struct worker *hot;
	struct worker *paused;
	struct worker *idle;
	struct worker *stopped;
};

FIXTURE_SETUP(held)
{
	self->holder = worker_new();
	self->hot = worker_new();
	self->paused = worker_new_thread(self->hot);
	self->idle = worker_new_child(self->hot);
	self->stopped = worker_new_child(self->hot);
	worker_pin(self->hot, 0);
	worker_pin(self->paused, 1);
	worker_pin(self->stopped, 1);
	worker_call(self->holder, job_hold_session_at_full_speedup, self->hot->pid);
	worker_start(self->hot, job_spin, 100);
	worker_start(self->stopped, job_spin_and_visit, 0);
	ASSERT_TRUE(worker_is_held(self->stopped, self->hot));
	ASSERT_EQ(0, kill(self->stopped->pid, SIGSTOP));
}

FIXTURE_TEARDOWN_PARENT(held)
{
	int error = try_load();

	REQUIRE(error == 0 || error == EEXIST);
}

TEST_F(held, killing_the_holder_frees_the_threads_at_once)
{
	worker_start(self->paused, job_spin, 0);
	ASSERT_TRUE(worker_is_held(self->paused, self->hot));
	ASSERT_EQ(0, kill(self->holder->pid, SIGKILL));
	nap(5 * MS * kernel_slowness());
	EXPECT_TRUE(worker_runs_free(self->paused, self->hot));
	waitpid(self->holder->pid, NULL, 0);
}

/* Before Linux 6.12, the kernel keeps it waiting for a grace period as the probe is removed. */
TEST_F(held, one_that_visits_a_probe_is_free_when_the_holder_is_gone)
{
	worker_start(self->paused, job_spin_and_visit, 0);
	ASSERT_TRUE(worker_is_held(self->paused, self->hot));
	worker_kill(self->holder);
	EXPECT_TRUE(worker_runs_free(self->paused, self->hot));
}

TEST_F(held, the_module_unloads_under_former_members_and_loads_again)
{
	long stopped_rounds;
	int session;

	worker_start(self->paused, job_spin_and_visit, 0);
	ASSERT_TRUE(worker_is_held(self->paused, self->hot));
	ASSERT_EQ(EWOULDBLOCK, try_unload());
	worker_kill(self->holder);
	ASSERT_EQ(0, try_unload());
	EXPECT_EQ(-1, access(COZ_DEVICE_PATH, F_OK));

	/* Any work left queued on these threads would now call into freed code. */
	stopped_rounds = self->stopped->rounds;
	ASSERT_EQ(0, kill(self->stopped->pid, SIGCONT));
	EXPECT_TRUE(EVENTUALLY(self->stopped->rounds > stopped_rounds + 5));
	EXPECT_EQ(0, worker_call(self->idle, job_visit, 10));

	ASSERT_EQ(0, try_load());
	session = session_open_on(self->hot);
	session_add_probe(session, progress, 0);
	EXPECT_EQ(4, session_status(session).members);
	EXPECT_TRUE(EVENTUALLY(session_status(session).tally.samples > 0));
	EXPECT_TRUE(EVENTUALLY(session_visits(session, 0) > 0));
}

TEST_HARNESS_MAIN
