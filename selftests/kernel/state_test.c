// SPDX-License-Identifier: GPL-2.0
/* A session's states, as its opener and netlink change them, and what is left when it ends. */
#include <kselftest_harness.h>
#include <poll.h>

#include "code.h"
#include "family.h"
#include "rings.h"
#include "session.h"
#include "support.h"

static int try_ready(int session, uint32_t flags)
{
	return try_ioctl(session, COZ_IOC_READY, &flags);
}

static int try_outcome(int session, struct coz_outcome outcome)
{
	return try_ioctl(session, COZ_IOC_SET_OUTCOME, &outcome);
}

static int poll_bits(int session)
{
	struct pollfd watch = { .fd = session, .events = POLLOUT | POLLPRI };

	REQUIRE(poll(&watch, 1, 0) >= 0);
	return watch.revents;
}

static struct message describe(struct family *family, uint32_t number)
{
	REQUIRE(family_request_on(family, COZ_CMD_GET_SESSION, number) == 0);
	REQUIRE(family->nr_messages == 1);
	return family->messages[0];
}

FIXTURE(state) {
	struct family family;
	int session;
	uint32_t number;
};

FIXTURE_SETUP(state)
{
	family_connect(&self->family);
	self->session = session_open();
	self->number = session_info(self->session).session;
}

FIXTURE_TEARDOWN(state)
{
}

/* Steps: r is ready, d is ready and deferred, + is start and - is stop. */
static int try_step(struct family *family, int session, char step)
{
	if (step == 'r' || step == 'd')
		return try_ready(session, step == 'd' ? COZ_READY_DEFERRED : 0);
	return family_request_on(family, step == '+' ? COZ_CMD_START : COZ_CMD_STOP,
				 session_info(session).session);
}

TEST_F(state, every_order_of_steps_leads_forwards)
{
	static const struct {
		const char *steps;
		enum coz_state state;
	} cases[] = {
		{ "", COZ_STATE_PREPARING }, { "++", COZ_STATE_PREPARING },
		{ "d", COZ_STATE_DEFERRED }, { "ddr", COZ_STATE_DEFERRED },
		{ "r", COZ_STATE_RECORDING }, { "rrd++", COZ_STATE_RECORDING },
		{ "d+", COZ_STATE_RECORDING }, { "d++d", COZ_STATE_RECORDING },
		{ "+d", COZ_STATE_RECORDING }, { "-", COZ_STATE_STOPPING },
		{ "-dr+", COZ_STATE_STOPPING }, { "d-", COZ_STATE_STOPPING },
		{ "d-+", COZ_STATE_STOPPING }, { "r--+", COZ_STATE_STOPPING },
	};
	static const int bits[] = {
		[COZ_STATE_PREPARING] = POLLOUT,
		[COZ_STATE_RECORDING] = POLLOUT,
		[COZ_STATE_STOPPING] = POLLOUT | POLLPRI,
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int session = session_open();
		uint32_t number = session_info(session).session;

		for (const char *step = cases[i].steps; *step; step++)
			ASSERT_EQ(0, try_step(&self->family, session, *step));
		ASSERT_EQ(cases[i].state, session_status(session).state)
			TH_LOG("after '%s'", cases[i].steps);
		EXPECT_EQ(cases[i].state, describe(&self->family, number).numbers[COZ_ATTR_STATE]);
		EXPECT_EQ(bits[cases[i].state], poll_bits(session));
	}
	EXPECT_EQ(COZ_STATE_PREPARING, session_status(self->session).state);
}

TEST_F(state, a_deferred_session_records_nothing_until_it_starts)
{
	struct coz_experiment experiment = { .window_point = COZ_NO_WINDOW_POINT,
					     .deadline_ns = SECOND };
	struct rings rings = rings_map(self->session);
	struct worker *worker = worker_new();

	ASSERT_EQ(0, try_ready(self->session, COZ_READY_DEFERRED));
	session_add_target(self->session, worker);
	worker_start(worker, job_spin, 0);
	ASSERT_TRUE(EVENTUALLY(worker->rounds > 30));
	EXPECT_EQ(0, session_status(self->session).tally.samples);
	EXPECT_EQ(EAGAIN, try_ioctl(self->session, COZ_IOC_BEGIN, &experiment));

	ASSERT_EQ(0, family_request_on(&self->family, COZ_CMD_START, self->number));
	EXPECT_TRUE(EVENTUALLY(rings_drain(&rings, worker->tid) > 0));
	EXPECT_EQ(0, try_ioctl(self->session, COZ_IOC_BEGIN, &experiment));
}

static long job_start_then_stop(long number)
{
	static struct family family;

	family_connect(&family);
	nap(50 * MS);
	REQUIRE(family_request_on(&family, COZ_CMD_START, number) == 0);
	nap(50 * MS);
	return family_request_on(&family, COZ_CMD_STOP, number);
}

TEST_F(state, start_and_stop_wake_the_opener)
{
	struct pollfd started = { .fd = self->session, .events = POLLOUT };
	struct pollfd stopped = { .fd = self->session, .events = POLLPRI };
	int64_t began = now();

	ASSERT_EQ(0, try_ready(self->session, COZ_READY_DEFERRED));
	worker_start(worker_new(), job_start_then_stop, self->number);
	EXPECT_EQ(1, poll(&started, 1, PATIENCE / MS));
	EXPECT_EQ(1, poll(&stopped, 1, PATIENCE / MS));
	/* At its timeout, poll() would see the state without having been woken. */
	EXPECT_LT(now() - began, PATIENCE);
}

TEST_F(state, stop_frees_the_threads_whatever_the_opener_does)
{
	struct worker *hot = worker_new(), *paused = worker_new_thread(hot);

	worker_pin(hot, 0);
	worker_pin(paused, 1);
	session_add_target(self->session, hot);
	session_begin_unpaced(self->session, 100);
	worker_start(hot, job_spin, 100);
	worker_start(paused, job_spin, 0);
	ASSERT_TRUE(worker_is_held(paused, hot));
	ASSERT_EQ(0, family_request_on(&self->family, COZ_CMD_STOP, self->number));
	EXPECT_TRUE(worker_runs_free(paused, hot));
	EXPECT_EQ(ETIME, try_extend(self->session, SECOND));

	session_end(self->session);
	session_begin_unpaced(self->session, 100);
	EXPECT_TRUE(worker_runs_free(paused, hot));
	EXPECT_EQ(0, session_end(self->session).tally.pauses);
}

/* session_begin() opens the program each time, and is too slow to meet so short a moment. */
TEST_F(state, no_experiment_runs_even_for_a_moment_after_the_stop)
{
	struct worker *hot = worker_new();
	struct coz_range range = hot_range(session_add_program(self->session));
	struct coz_experiment experiment = {
		.selector = { .ranges = (uintptr_t)&range, .nr_ranges = 1 },
		.window_point = COZ_NO_WINDOW_POINT,
		.deadline_ns = SECOND,
	};

	worker_pin(hot, 0);
	session_add_target(self->session, hot);
	worker_start(hot, job_spin, 100);
	ASSERT_EQ(0, family_request_on(&self->family, COZ_CMD_STOP, self->number));
	for (int64_t end = now() + SECOND; now() < end;) {
		ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_BEGIN, &experiment));
		session_end(self->session);
	}
	EXPECT_GT(session_status(self->session).tally.samples, 0);
	EXPECT_EQ(0, session_status(self->session).tally.selected_samples);
}

TEST_F(state, the_last_outcome_is_told_after_the_end)
{
	struct coz_outcome outcome = { .experiments = 1ULL << 40, .error = 4095 };
	struct message ended;

	memset(outcome.message, 'm', sizeof(outcome.message) - 1);
	ASSERT_EQ(0, try_outcome(self->session, (struct coz_outcome){ .message = "first" }));
	ASSERT_EQ(0, try_outcome(self->session, outcome));
	session_begin_unpaced(self->session, 0);
	EXPECT_EQ(-1, describe(&self->family, self->number).numbers[COZ_ATTR_ERROR]);
	close(self->session);

	EXPECT_EQ(0, family_request_on(&self->family, COZ_CMD_START, self->number));
	EXPECT_EQ(0, family_request_on(&self->family, COZ_CMD_STOP, self->number));
	ended = describe(&self->family, self->number);
	EXPECT_EQ(COZ_STATE_ENDED, ended.numbers[COZ_ATTR_STATE]);
	EXPECT_EQ(getpid(), ended.numbers[COZ_ATTR_PID]);
	EXPECT_EQ(1, ended.numbers[COZ_ATTR_EXPERIMENTS]);
	EXPECT_EQ(outcome.error, ended.numbers[COZ_ATTR_ERROR]);
	EXPECT_EQ(outcome.experiments, ended.numbers[COZ_ATTR_KEPT_EXPERIMENTS]);
	EXPECT_STREQ(outcome.message, ended.text);
}

static long job_open_session(long unused)
{
	(void)unused;
	return session_info(session_open()).session;
}

TEST_F(state, a_killed_opener_leaves_no_outcome)
{
	struct worker *opener = worker_new();
	uint32_t number = worker_call(opener, job_open_session, 0);
	struct message ended;

	worker_kill(opener);
	ended = describe(&self->family, number);
	EXPECT_EQ(COZ_STATE_ENDED, ended.numbers[COZ_ATTR_STATE]);
	EXPECT_EQ(-1, ended.numbers[COZ_ATTR_ERROR]);
	EXPECT_EQ(-1, ended.numbers[COZ_ATTR_MESSAGE]);
	EXPECT_EQ(-1, ended.numbers[COZ_ATTR_KEPT_EXPERIMENTS]);
}

TEST_F(state, only_the_latest_to_end_are_remembered)
{
	int oldest = session_open();

	close(self->session);
	for (int i = 1; i < COZ_MAX_ENDED; i++)
		close(session_open());
	EXPECT_EQ(0, family_request_on(&self->family, COZ_CMD_GET_SESSION, self->number));
	close(oldest);
	/* libnl has no code for ESTALE. */
	EXPECT_EQ(-NLE_FAILURE,
		  family_request_on(&self->family, COZ_CMD_GET_SESSION, self->number));
	EXPECT_EQ(0, family_request_on(&self->family, COZ_CMD_GET_SESSION, self->number + 1));
	EXPECT_EQ(0, family_request_on(&self->family, COZ_CMD_START, self->number));
	EXPECT_EQ(0, family_request_on(&self->family, COZ_CMD_STOP, self->number));
}

TEST_F(state, each_change_is_announced_once)
{
	struct worker *member = worker_new();
	struct family listener;

	family_connect(&listener);
	ASSERT_EQ(0, family_subscribe(&listener, listener.states_group));
	/* This fork is for the other group. */
	session_add_target(self->session, member);
	worker_new_child(member);
	for (const char *step = "dd++--"; *step; step++)
		ASSERT_EQ(0, try_step(&self->family, self->session, *step));
	close(self->session);
	for (int state = COZ_STATE_DEFERRED; state <= COZ_STATE_ENDED; state++) {
		struct message event = family_next_event(&listener);

		EXPECT_EQ(COZ_CMD_STATE, event.command);
		EXPECT_EQ(self->number, event.numbers[COZ_ATTR_SESSION]);
		EXPECT_EQ(state, event.numbers[COZ_ATTR_STATE]);
	}
}

TEST_F(state, bad_ioctls_are_refused)
{
	struct coz_outcome endless = {};

	memset(endless.message, 'm', sizeof(endless.message));
	EXPECT_EQ(EINVAL, try_outcome(self->session, endless));
	EXPECT_EQ(EINVAL, try_outcome(self->session, (struct coz_outcome){ .error = 4096 }));
	EXPECT_EQ(EINVAL, try_outcome(self->session, (struct coz_outcome){ .reserved = 1 }));
	EXPECT_EQ(EFAULT, try_ioctl(self->session, COZ_IOC_SET_OUTCOME, NULL));
	EXPECT_EQ(EINVAL, try_ready(self->session, COZ_READY_PATH << 1));
	EXPECT_EQ(EFAULT, try_ioctl(self->session, COZ_IOC_READY, NULL));
	EXPECT_EQ(COZ_STATE_PREPARING, session_status(self->session).state);
	close(self->session);
	EXPECT_EQ(-1, describe(&self->family, self->number).numbers[COZ_ATTR_ERROR]);
}

TEST_F(state, bad_requests_are_refused)
{
	static const int commands[] = { COZ_CMD_GET_SESSION, COZ_CMD_START, COZ_CMD_STOP };
	struct family *family = &self->family;
	uint64_t number = self->number;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int command = commands[i];

		EXPECT_EQ(-NLE_OBJ_NOTFOUND, family_request_on(family, command, 0));
		EXPECT_EQ(-NLE_OBJ_NOTFOUND, family_request_on(family, command, number + 1));
		EXPECT_EQ(-NLE_INVAL, family_request(family, command));
		EXPECT_EQ(-NLE_INVAL,
			  family_request_with(family, command, COZ_ATTR_PID, &number, 4));
		EXPECT_GT(0, family_request_with(family, command, COZ_ATTR_SESSION, &number, 2));
		EXPECT_GT(0, family_request_with(family, command, COZ_ATTR_SESSION, &number, 8));
	}
	EXPECT_EQ(-NLE_INVAL, family_request_on(family, COZ_CMD_GET_MODULE, number));
	EXPECT_EQ(COZ_STATE_PREPARING, session_status(self->session).state);
}

TEST_HARNESS_MAIN
