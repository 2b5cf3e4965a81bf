// SPDX-License-Identifier: GPL-2.0
/* System calls as progress points. */
#include <kselftest_harness.h>
#include <sys/syscall.h>

#include "session.h"
#include "support.h"

#define CALLS	500

static long job_call(long number)
{
	for (int i = 0; i < CALLS; i++)
		syscall(number);
	return 0;
}

static long job_call_for_ever(long number)
{
	while (syscall(number) > 0)
		;
	abort();
}

static int try_syscall(int session, uint64_t number, uint32_t point, uint32_t flags)
{
	return try_add_flagged_probe(session, number, point, COZ_PROBE_SYSCALL | flags);
}

FIXTURE(tapped) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(tapped)
{
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	ASSERT_EQ(0, try_syscall(self->session, SYS_getppid, 0, 0));
}

FIXTURE_TEARDOWN(tapped)
{
	close(self->session);
}

TEST_F(tapped, the_calls_of_members_are_counted_exactly)
{
	struct worker *thread = worker_new_thread(self->worker);
	struct worker *child = worker_new_child(self->worker);

	worker_start(thread, job_call, SYS_getppid);
	worker_start(child, job_call, SYS_getppid);
	worker_call(self->worker, job_call, SYS_getuid);
	worker_call(worker_new(), job_call, SYS_getppid);
	job_call(SYS_getppid);
	worker_wait(thread);
	worker_wait(child);
	EXPECT_EQ(2 * CALLS, session_visits(self->session, 0));
}

TEST_F(tapped, clearing_a_point_leaves_the_others)
{
	ASSERT_EQ(0, try_syscall(self->session, SYS_getuid, 0, 0));
	ASSERT_EQ(0, try_syscall(self->session, SYS_getuid, 1, 0));
	for (int round = 0; round < 2; round++) {
		worker_call(self->worker, job_call, SYS_getppid);
		worker_call(self->worker, job_call, SYS_getuid);
		ASSERT_EQ(0, try_clear_point(self->session, 0));
	}
	EXPECT_EQ(2 * CALLS, session_visits(self->session, 0));
	EXPECT_EQ(2 * CALLS, session_visits(self->session, 1));
}

static long job_call_slowly(long number)
{
	for (int i = 0; i < CALLS; i++) {
		syscall(number);
		nap(MS / 2);
	}
	return 0;
}

TEST_F(tapped, the_others_miss_nothing_while_a_point_is_cleared)
{
	ASSERT_EQ(0, try_syscall(self->session, SYS_getuid, 1, 0));
	worker_start(self->worker, job_call_slowly, SYS_getppid);
	ASSERT_TRUE(EVENTUALLY(session_visits(self->session, 0) > 0));
	ASSERT_EQ(0, try_clear_point(self->session, 1));
	worker_wait(self->worker);
	EXPECT_EQ(CALLS, session_visits(self->session, 0));
}

TEST_F(tapped, another_session_comes_and_goes_amid_calls)
{
	struct worker *other = worker_new();
	int other_session = session_open_on(other);

	ASSERT_EQ(0, try_syscall(other_session, SYS_getppid, 0, 0));
	worker_start(other, job_call_for_ever, SYS_getppid);
	ASSERT_TRUE(EVENTUALLY(session_visits(other_session, 0) > CALLS));
	close(other_session);
	worker_call(self->worker, job_call, SYS_getppid);
	EXPECT_EQ(CALLS, session_visits(self->session, 0));
	EXPECT_EQ(0, waitpid(other->pid, NULL, WNOHANG));
}

TEST_F(tapped, a_begin_is_no_visit_and_an_end_is_one)
{
	ASSERT_EQ(0, try_syscall(self->session, SYS_getuid, 1, COZ_PROBE_BEGIN));
	ASSERT_EQ(0, try_syscall(self->session, SYS_getgid, 1, COZ_PROBE_END));
	worker_call(self->worker, job_call, SYS_getuid);
	EXPECT_EQ(0, session_visits(self->session, 1));
	worker_call(self->worker, job_call, SYS_getgid);
	EXPECT_EQ(CALLS, session_visits(self->session, 1));
}

TEST_F(tapped, bad_probes_are_refused)
{
	struct coz_probe guarded = { .flags = COZ_PROBE_SYSCALL, .semaphore = 2 };
	int session = self->session;

	EXPECT_EQ(EEXIST, try_syscall(session, SYS_getppid, 0, 0));
	EXPECT_EQ(0, try_syscall(session, COZ_MAX_SYSCALL, 0, 0));
	EXPECT_EQ(EINVAL, try_syscall(session, COZ_MAX_SYSCALL + 1, 0, 0));
	EXPECT_EQ(EINVAL, try_syscall(session, 1ULL << 32, 0, 0));
	EXPECT_EQ(EINVAL, try_syscall(session, SYS_getuid, COZ_MAX_POINTS, 0));
	EXPECT_EQ(EINVAL, try_syscall(session, SYS_getuid, 0, COZ_PROBE_COUNTER));
	EXPECT_EQ(EINVAL, try_syscall(session, SYS_getuid, 0, COZ_PROBE_BEGIN | COZ_PROBE_END));
	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_ADD_PROBE, &guarded));
}

TEST(probed_calls_are_limited)
{
	int session = session_open();

	for (int i = 0; i < COZ_MAX_NUMBERED_PROBES; i++)
		ASSERT_EQ(0, try_syscall(session, i, i % 2, 0));
	EXPECT_EQ(ENOSPC, try_syscall(session, COZ_MAX_NUMBERED_PROBES, 0, 0));
	ASSERT_EQ(0, try_clear_point(session, 1));
	EXPECT_EQ(0, try_syscall(session, COZ_MAX_NUMBERED_PROBES, 0, 0));
}

TEST_HARNESS_MAIN
