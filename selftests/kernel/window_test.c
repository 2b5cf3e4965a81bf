// SPDX-License-Identifier: GPL-2.0
/* When an experiment's window opens and closes. */
#include <kselftest_harness.h>
#include <poll.h>

#include "code.h"
#include "session.h"
#include "support.h"

FIXTURE(window) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(window)
{
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	session_add_probe(self->session, progress, 0);
}

FIXTURE_TEARDOWN(window)
{
	close(self->session);
}

TEST_F(window, stays_unopened_until_its_own_window_point_is_visited)
{
	struct coz_result result, empty = { .window = COZ_WINDOW_UNOPENED };

	session_begin(self->session, (struct coz_experiment){ .window_point = 1 });
	worker_call(self->worker, job_visit, 10);
	worker_call(self->worker, job_burn_hot, 20 * MS);
	EXPECT_EQ(0, session_poll(self->session, 0));
	result = session_end(self->session);
	EXPECT_EQ(0, memcmp(&empty, &result, sizeof(result)));
}

TEST_F(window, counts_the_closing_visit_and_not_the_opening_one)
{
	struct coz_result result;

	session_begin(self->session, (struct coz_experiment){ .min_visits = 5 });
	worker_call(self->worker, job_visit, 5);
	EXPECT_EQ(0, session_poll(self->session, 0));
	worker_call(self->worker, job_visit, 10);
	EXPECT_EQ(POLLIN, session_poll(self->session, PATIENCE));
	EXPECT_EQ(ETIME, try_extend(self->session, SECOND));
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CLOSED, result.window);
	EXPECT_EQ(5, result.tally.visits[0]);
	EXPECT_EQ(15, session_visits(self->session, 0));
	EXPECT_EQ(0, session_poll(self->session, 0));
}

TEST_F(window, runs_from_one_visit_to_another)
{
	int64_t before_opening, after_opening, before_closing, after_closing;
	struct coz_result result;

	session_begin(self->session, (struct coz_experiment){ .min_visits = 1 });
	nap(20 * MS);
	before_opening = now();
	worker_call(self->worker, job_visit, 1);
	after_opening = now();
	nap(20 * MS);
	before_closing = now();
	worker_call(self->worker, job_visit, 1);
	after_closing = now();
	nap(20 * MS);
	result = session_end(self->session);
	EXPECT_GE(result.opened_at, before_opening);
	EXPECT_LE(result.opened_at, after_opening);
	EXPECT_GE(result.opened_at + result.real_ns, before_closing);
	EXPECT_LE(result.opened_at + result.real_ns, after_closing);
	EXPECT_EQ(result.real_ns, result.virtual_ns);
}

TEST_F(window, waits_for_the_warmup_and_then_for_the_length)
{
	struct coz_experiment experiment = { .warmup_ns = 100 * MS, .length_ns = 50 * MS };
	struct coz_result result;
	int64_t start = now();

	worker_start(self->worker, job_spin_and_visit, 0);
	session_begin(self->session, experiment);
	ASSERT_EQ(POLLIN, session_poll(self->session, PATIENCE));
	EXPECT_LT(now() - start, PATIENCE);
	result = session_end(self->session);
	EXPECT_GE(result.opened_at, start + experiment.warmup_ns);
	EXPECT_GE(result.real_ns, experiment.length_ns);
	EXPECT_LT(result.tally.visits[0], session_visits(self->session, 0));
}

TEST_F(window, is_cut_by_an_early_end)
{
	struct coz_result result;

	session_begin(self->session, (struct coz_experiment){ .min_visits = 100 });
	worker_call(self->worker, job_visit, 4);
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CUT, result.window);
	EXPECT_EQ(3, result.tally.visits[0]);
}

TEST_F(window, is_cut_silently_by_the_deadline)
{
	struct coz_experiment experiment = { .min_visits = 10, .deadline_ns = 300 * MS };
	struct coz_result result;

	session_begin(self->session, experiment);
	worker_call(self->worker, job_visit, 4);
	EXPECT_EQ(0, session_poll(self->session, 400 * MS));
	worker_call(self->worker, job_visit, 20);
	EXPECT_EQ(ETIME, try_extend(self->session, SECOND));
	EXPECT_EQ(EBUSY, try_ioctl(self->session, COZ_IOC_BEGIN, &experiment));
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CUT, result.window);
	EXPECT_EQ(3, result.tally.visits[0]);
	EXPECT_LT(result.real_ns, 400 * MS);
}

TEST_F(window, outlasts_its_first_deadline_when_extended)
{
	struct coz_experiment experiment = { .min_visits = 1, .deadline_ns = 200 * MS };

	session_begin(self->session, experiment);
	ASSERT_EQ(0, try_extend(self->session, PATIENCE));
	worker_call(self->worker, job_visit, 1);
	nap(250 * MS);
	worker_call(self->worker, job_visit, 1);
	EXPECT_EQ(COZ_WINDOW_CLOSED, session_end(self->session).window);
}

TEST_F(window, without_a_window_point_runs_until_the_end)
{
	struct coz_result result;

	worker_call(self->worker, job_visit, 3);
	session_begin_unpaced(self->session, 0);
	worker_call(self->worker, job_visit, 7);
	EXPECT_EQ(0, session_poll(self->session, 20 * MS));
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CLOSED, result.window);
	EXPECT_EQ(7, result.tally.visits[0]);
	EXPECT_GE(result.real_ns, 20 * MS);
}

TEST_F(window, without_a_window_point_closes_at_the_last_exit)
{
	struct coz_result result;
	int64_t gone_at;

	session_begin_unpaced(self->session, 50);
	worker_call(self->worker, job_burn_hot, 50 * MS);
	worker_kill(self->worker);
	gone_at = now();
	nap(20 * MS);
	EXPECT_EQ(POLLIN | POLLHUP, session_poll(self->session, PATIENCE));
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CLOSED, result.window);
	EXPECT_LE(result.opened_at + result.real_ns, gone_at);
	EXPECT_LT(result.virtual_ns, (int64_t)result.real_ns - 10 * MS);
}

TEST_HARNESS_MAIN
