// SPDX-License-Identifier: GPL-2.0
/*
 * A machine that is tuned for latency: CPU 1 has no ticks, and kernel threads receive the packets.
 *
 * boot: nohz_full=1 thread_backlog_napi
 */
#include <kselftest_harness.h>
#include <netinet/in.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define HOT_NS	(50 * MS)

TEST(a_cpu_without_ticks_is_sampled_throughout)
{
	struct worker *worker = worker_new();
	struct coz_result result;
	int session;

	ASSERT_EQ(1, read_number("/sys/devices/system/cpu/nohz_full"));
	worker_pin(worker, 1);
	session = session_open_on(worker);
	session_begin_unpaced(session, 50);
	worker_call(worker, job_burn_hot, SECOND);
	result = session_end(session);
	EXPECT_EQ(0, session_status(session).throttles);
	EXPECT_NEAR(result.real_ns, result.tally.selected_ns, 1);
	EXPECT_NEAR(result.real_ns / 2, result.virtual_ns, 1);
}

static int connection;

static long job_connect(long port)
{
	struct sockaddr_in address = { AF_INET, port, { htonl(INADDR_LOOPBACK) }, {} };

	connection = socket(AF_INET, SOCK_STREAM, 0);
	return connect(connection, (struct sockaddr *)&address, sizeof(address));
}

static long job_work_and_reply(long ns)
{
	burn_hot(ns);
	return write(connection, "", 1);
}

static long job_receive_and_work(long ns)
{
	char request;

	REQUIRE(read(connection, &request, 1) == 1);
	burn_cold(ns);
	return 0;
}

static int accept_from(struct worker *worker)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, {} };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	REQUIRE(!bind(listener, (struct sockaddr *)&address, size) && !listen(listener, 1));
	REQUIRE(!getsockname(listener, (struct sockaddr *)&address, &size));
	REQUIRE(!worker_call(worker, job_connect, address.sin_port));
	return accept(listener, NULL, NULL);
}

/* The next request follows one thread's reply, so the thread that takes it owes nothing. */
TEST(a_request_that_a_napi_thread_delivers_follows_the_last_reply)
{
	struct worker *replier = worker_new();
	struct worker *receiver = worker_new_thread(replier);
	int client = accept_from(replier);
	int session = session_open_on(replier);
	char reply;

	ASSERT_EQ(0, system("grep -qs ^backlog_napi/ /proc/[0-9]*/comm"));
	/* Only a packet that is steered to another CPU goes to its thread. */
	write_text("/sys/class/net/lo/queues/rx-0/rps_cpus", "1");
	pin_self(1);
	worker_start(receiver, job_receive_and_work, 5 * MS);
	nap(5 * MS);
	session_begin_unpaced(session, 100);
	worker_start(replier, job_work_and_reply, HOT_NS);
	ASSERT_EQ(1, read(client, &reply, 1));
	ASSERT_EQ(1, write(client, &reply, 1));
	worker_wait(receiver);
	EXPECT_LT(session_end(session).tally.paused_ns, HOT_NS / 10);
}

TEST_HARNESS_MAIN
