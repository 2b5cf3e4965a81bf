// SPDX-License-Identifier: GPL-2.0
/* Which threads belong to a session. */
#include <kselftest_harness.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>

#include "rings.h"
#include "session.h"
#include "support.h"

static long job_outlive_parent(long unused)
{
	(void)unused;
	return prctl(PR_SET_PDEATHSIG, 0);
}

FIXTURE(relatives) {
	struct worker *workers[5];
	int session;
};

FIXTURE_VARIANT(relatives) {
	bool born_first;
};

FIXTURE_VARIANT_ADD(relatives, present) { true };
FIXTURE_VARIANT_ADD(relatives, future) { false };

FIXTURE_SETUP(relatives)
{
	struct worker **workers = self->workers;

	workers[0] = worker_new();
	if (!variant->born_first)
		self->session = session_open_on(workers[0]);
	workers[1] = worker_new_thread(workers[0]);
	workers[2] = worker_new_child(workers[1]);
	workers[3] = worker_new_child(workers[2]);
	workers[4] = worker_new_thread(workers[3]);
	if (variant->born_first)
		self->session = session_open_on(workers[0]);
}

FIXTURE_TEARDOWN(relatives)
{
	close(self->session);
}

TEST_F(relatives, are_all_members)
{
	struct rings rings = rings_map(self->session);

	EXPECT_EQ(ARRAY_SIZE(self->workers), session_status(self->session).members);
	EXPECT_EQ(0, session_status(self->session).missed_members);
	for (size_t i = 0; i < ARRAY_SIZE(self->workers); i++)
		EXPECT_TRUE(is_sampled(&rings, self->workers[i]));
}

TEST_F(relatives, may_be_added_again)
{
	EXPECT_EQ(0, try_add_target(self->session, self->workers[0]->pid));
	EXPECT_EQ(0, try_add_target(self->session, self->workers[3]->pid));
	EXPECT_EQ(ARRAY_SIZE(self->workers), session_status(self->session).members);
}

TEST(outsiders_are_never_sampled)
{
	struct worker *parent = worker_new(), *target = worker_new_child(parent);
	int session = session_open_on(target);
	struct worker *sibling = worker_new_child(parent);
	struct rings rings = rings_map(session);

	EXPECT_FALSE(is_sampled(&rings, parent));
	EXPECT_FALSE(is_sampled(&rings, sibling));
	EXPECT_TRUE(is_sampled(&rings, target));
	EXPECT_EQ(1, session_status(session).members);
}

static long job_count_members_under(long pid)
{
	int session = session_open();
	long members;

	REQUIRE(try_add_target(session, pid) == 0);
	members = session_status(session).members;
	close(session);
	return members;
}

TEST(the_opener_is_no_member_even_as_a_descendant)
{
	struct worker *target = worker_new(), *opener = worker_new_child(target);

	worker_new_thread(opener);
	EXPECT_EQ(1, worker_call(opener, job_count_members_under, target->pid));
}

TEST(a_thread_stays_a_member_when_exec_changes_its_tid)
{
	struct worker *leader = worker_new(), *thread = worker_new_thread(leader);
	int session = session_open_on(leader);
	struct rings rings = rings_map(session);

	worker_start(thread, job_exec_busy_shell, 0);
	ASSERT_TRUE(EVENTUALLY(session_status(session).members == 1));
	rings_drain(&rings, 0);
	EXPECT_TRUE(EVENTUALLY(rings_drain(&rings, leader->pid) > 0));
	EXPECT_EQ(0, session_poll(session, 0));
	worker_kill(leader);
	EXPECT_EQ(POLLHUP, session_poll(session, PATIENCE));
}

TEST(the_last_exit_hangs_up)
{
	struct worker *parent = worker_new(), *thread = worker_new_thread(parent);
	struct worker *orphan = worker_new_child(parent);
	int session = session_open_on(parent);

	worker_start(thread, job_exit_thread, 0);
	ASSERT_TRUE(EVENTUALLY(session_status(session).members == 2));
	worker_call(orphan, job_outlive_parent, 0);
	worker_kill(parent);
	EXPECT_EQ(1, session_status(session).members);
	EXPECT_EQ(0, session_poll(session, 0));
	worker_kill(orphan);
	EXPECT_EQ(POLLHUP, session_poll(session, PATIENCE));
	EXPECT_EQ(0, session_status(session).members);
}

static long job_fork_for_ever(long unused)
{
	(void)unused;
	for (;;) {
		if (fork() == 0)
			_exit(0);
		wait(NULL);
	}
	return 0;
}

TEST(attaching_amid_forks_and_exits_leaves_no_stale_member)
{
	for (int i = 0; i < 10; i++) {
		struct worker *forker = worker_new();
		int session = session_open();

		worker_start(forker, job_fork_for_ever, 0);
		for (int64_t until = now() + 20 * MS; now() < until;)
			session_add_target(session, forker);
		worker_kill(forker);
		ASSERT_EQ(POLLHUP, session_poll(session, PATIENCE));
		close(session);
	}
}

TEST(a_thread_is_in_one_session_at_a_time)
{
	struct worker *parent = worker_new(), *child = worker_new_child(parent);
	int first = session_open_on(child), second = session_open();
	struct coz_target target = { .pid = parent->pid };

	EXPECT_EQ(EBUSY, try_add_target(second, child->pid));
	EXPECT_EQ(EBUSY, try_ioctl(second, COZ_IOC_ADD_TARGET, &target));
	EXPECT_EQ(session_info(first).session, target.rival);
	EXPECT_EQ(1, session_status(first).members);
	close(first);
	EXPECT_EQ(0, try_add_target(second, parent->pid));
	EXPECT_EQ(2, session_status(second).members);
}

TEST(sessions_see_only_their_own_members)
{
	struct worker *one = worker_new(), *other = worker_new();
	struct rings rings = rings_map(session_open_on(one));
	struct rings other_rings = rings_map(session_open_on(other));

	EXPECT_FALSE(is_sampled(&rings, other));
	EXPECT_FALSE(is_sampled(&other_rings, one));
	EXPECT_TRUE(is_sampled(&rings, one));
	EXPECT_TRUE(is_sampled(&other_rings, other));
}

static long job_sample_a_child(long unused)
{
	struct worker *child = worker_new();
	struct rings rings = rings_map(session_open_on(child));

	(void)unused;
	return is_sampled(&rings, child);
}

TEST(pids_are_those_of_the_openers_namespace)
{
	struct worker *init;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = worker_new();
	ASSERT_EQ(1, init->pid);
	EXPECT_TRUE(worker_call(init, job_sample_a_child, 0));
	worker_start(init, job_exit_thread, 0);
	wait(NULL);
}

TEST_HARNESS_MAIN
