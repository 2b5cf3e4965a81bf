// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: requests and events. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <netlink/socket.h>
#include <sys/mman.h>

#include "family.h"
#include "session.h"
#include "support.h"

FIXTURE(netlink) {
	struct family family;
};

FIXTURE_SETUP(netlink)
{
	family_connect(&self->family);
}

FIXTURE_TEARDOWN(netlink)
{
}

TEST_F(netlink, describes_the_module)
{
	struct message *reply = self->family.messages;

	ASSERT_EQ(0, family_request(&self->family, COZ_CMD_GET_MODULE));
	ASSERT_EQ(1, self->family.nr_messages);
	EXPECT_EQ(COZ_ABI_VERSION, reply->numbers[COZ_ATTR_ABI_VERSION]);
	EXPECT_STRNE("", reply->module_version);
	EXPECT_EQ(COZ_CAN_PROBE | COZ_CAN_PROBE_SYSCALLS | COZ_CAN_WALK_STACKS |
		  COZ_CAN_FOLLOW_CGROUPS, reply->numbers[COZ_ATTR_ABILITIES]);
}

TEST_F(netlink, refuses_what_is_no_request)
{
	EXPECT_EQ(-NLE_OPNOTSUPP, family_request(&self->family, COZ_CMD_UNSPEC));
	EXPECT_EQ(-NLE_OPNOTSUPP, family_request(&self->family, COZ_CMD_FORK));
	EXPECT_EQ(-NLE_OPNOTSUPP, family_request(&self->family, 200));
}

TEST_F(netlink, describes_a_session_until_it_is_closed)
{
	struct worker *worker = worker_new_thread(worker_new());
	const int64_t *listed = self->family.messages[0].numbers;
	int session = session_open_on(worker);

	session_begin_unpaced(session, 0);
	session_end(session);
	session_begin_unpaced(session, 0);
	worker_call(worker, job_burn_hot, 20 * MS);
	nap(20 * MS);
	ASSERT_EQ(0, family_request(&self->family, COZ_CMD_GET_SESSIONS));
	ASSERT_EQ(1, self->family.nr_messages);
	EXPECT_EQ(session_info(session).session, listed[COZ_ATTR_SESSION]);
	EXPECT_EQ(getpid(), listed[COZ_ATTR_PID]);
	EXPECT_EQ(2, listed[COZ_ATTR_MEMBERS]);
	EXPECT_EQ(2, listed[COZ_ATTR_EXPERIMENTS]);
	EXPECT_GT(listed[COZ_ATTR_SAMPLES], 0);
	EXPECT_EQ(session_status(session).tally.samples, listed[COZ_ATTR_SAMPLES]);
	EXPECT_EQ(0, listed[COZ_ATTR_LOST_SAMPLES]);
	EXPECT_EQ(0, listed[COZ_ATTR_MISSED_MEMBERS]);

	close(session);
	ASSERT_EQ(0, family_request(&self->family, COZ_CMD_GET_SESSIONS));
	EXPECT_EQ(0, self->family.nr_messages);
}

static int times_listed(const struct family *family, uint32_t number)
{
	int times = 0;

	for (int i = 0; i < family->nr_messages; i++)
		times += family->messages[i].numbers[COZ_ATTR_SESSION] == number;
	return times;
}

TEST_F(netlink, lists_each_session_of_a_full_machine_once)
{
	uint32_t numbers[COZ_MAX_SESSIONS];

	for (int i = 0; i < COZ_MAX_SESSIONS; i++)
		numbers[i] = session_info(session_open()).session;
	ASSERT_EQ(0, family_request(&self->family, COZ_CMD_GET_SESSIONS));
	EXPECT_EQ(COZ_MAX_SESSIONS, self->family.nr_messages);
	for (int i = 0; i < COZ_MAX_SESSIONS; i++)
		EXPECT_EQ(1, times_listed(&self->family, numbers[i]));
}

static struct message expect_event(struct __test_metadata *_metadata, struct family *family,
				   int session, int command, const struct worker *subject)
{
	struct message event = family_next_event(family);

	EXPECT_EQ(command, event.command);
	EXPECT_EQ(session_info(session).session, event.numbers[COZ_ATTR_SESSION]);
	EXPECT_EQ(subject->pid, event.numbers[COZ_ATTR_PID]);
	EXPECT_EQ(subject->tid, event.numbers[COZ_ATTR_TID]);
	return event;
}

TEST_F(netlink, announces_the_forks_execs_and_exits_of_members_only)
{
	struct worker *parent = worker_new(), *thread, *child;
	struct family *family = &self->family;
	int session = session_open_on(parent);
	struct message event;

	ASSERT_EQ(0, family_subscribe(family, family->events_group));
	worker_kill(worker_new());

	thread = worker_new_thread(parent);
	event = expect_event(_metadata, family, session, COZ_CMD_FORK, thread);
	EXPECT_EQ(parent->pid, event.numbers[COZ_ATTR_PARENT_PID]);
	child = worker_new_child(thread);
	event = expect_event(_metadata, family, session, COZ_CMD_FORK, child);
	EXPECT_EQ(parent->pid, event.numbers[COZ_ATTR_PARENT_PID]);

	worker_start(child, job_exec_busy_shell, 0);
	expect_event(_metadata, family, session, COZ_CMD_EXEC, child);
	worker_kill(child);
	expect_event(_metadata, family, session, COZ_CMD_EXIT, child);
	worker_start(thread, job_exit_thread, 0);
	expect_event(_metadata, family, session, COZ_CMD_EXIT, thread);
	worker_kill(parent);
	expect_event(_metadata, family, session, COZ_CMD_EXIT, parent);
	EXPECT_EQ(0, session_status(session).lost_events);
}

static long job_map_code(long unused __attribute__((unused)))
{
	return mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("/bin/sh", O_RDONLY), 0) !=
	       MAP_FAILED;
}

TEST_F(netlink, tells_a_listener_of_its_own_processes_and_of_their_new_code)
{
	struct worker *parent = worker_new(), *stranger = worker_new(), *child;
	uint32_t port = nl_socket_get_local_port(self->family.socket);
	struct family *family = &self->family;
	int session = session_open_on(parent);

	session_open_on(stranger);
	worker_call(parent, job_burn_hot, 3 * MS);
	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_LISTEN, &(uint32_t){ 0 }));
	ASSERT_EQ(0, try_ioctl(session, COZ_IOC_LISTEN, &port));
	EXPECT_EQ(EEXIST, try_ioctl(session, COZ_IOC_LISTEN, &port));
	worker_kill(stranger);
	worker_new_thread(parent);

	child = worker_new_child(parent);
	expect_event(_metadata, family, session, COZ_CMD_FORK, child);
	ASSERT_TRUE(worker_call(child, job_map_code, 0));
	expect_event(_metadata, family, session, COZ_CMD_MAP, child);
	worker_kill(child);
	expect_event(_metadata, family, session, COZ_CMD_EXIT, child);
}

TEST_HARNESS_MAIN
