// SPDX-License-Identifier: GPL-2.0
/* Where and how a thread pauses, and whom that may hold up. */
#include <kselftest_harness.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include "code.h"
#include "session.h"
#include "support.h"

/* A process has 32 slots for single steps. */
#define STEPPERS	48

/* One member runs the selected code on CPU 0, and so makes another on CPU 1 pause. */
FIXTURE(debtor) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(debtor)
{
	struct worker *hot = worker_new();

	self->worker = worker_new();
	worker_pin(hot, 0);
	worker_pin(self->worker, 1);
	self->session = session_open_on(hot);
	session_add_target(self->session, self->worker);
	worker_start(hot, job_spin, 100);
}

FIXTURE_TEARDOWN(debtor)
{
	close(self->session);
}

static void *step_for_ever(void *unused)
{
	for (;;)
		stepped_progress();
	return unused;
}

/* A real-time thread owes nothing, so its children meet their first debts at the probe. */
static long job_start_steppers(long count)
{
	struct sched_param priority = { .sched_priority = 1 };
	pthread_t thread;

	REQUIRE(!sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority));
	while (count--) {
		REQUIRE(!pthread_create(&thread, NULL, step_for_ever, NULL));
		nap(3 * MS);
	}
	return 0;
}

static long job_time_steps(long count)
{
	int64_t spent = 0;

	while (count--) {
		int64_t start = now();

		stepped_progress();
		spent += now() - start;
		nap(3 * MS);
	}
	return spent;
}

static void hold_steppers(int session, struct worker *worker, int count)
{
	session_add_probe(session, stepped_progress, 0);
	session_begin(session, (struct coz_experiment){
		.speedup = COZ_SPEEDUP_SCALE,
		.window_point = COZ_NO_WINDOW_POINT,
		.deadline_ns = kernel_slowness() * 2 * SECOND,
	});
	worker_call(worker, job_start_steppers, count);
}

TEST_F(debtor, threads_that_pause_at_a_probe_leave_it_open_to_others)
{
	uint64_t visits;

	hold_steppers(self->session, self->worker, STEPPERS);
	EXPECT_LT(worker_call(self->worker, job_time_steps, 10), kernel_slowness() * MS);

	/* They are still held: a free thread would visit many times in a millisecond. */
	visits = session_visits(self->session, 0);
	nap(40 * MS);
	EXPECT_LT(session_visits(self->session, 0) - visits, 40 * STEPPERS / 2);
}

TEST_F(debtor, a_long_pause_at_a_probe_does_not_keep_it_from_being_changed)
{
	int other = session_open();

	hold_steppers(self->session, self->worker, 4);
	session_add_probe(other, stepped_progress, 0);
	close(other);
	EXPECT_EQ(0, try_extend(self->session, SECOND));
}

static long job_count_sleeps(long ns)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	burn_cold(ns);
	getrusage(RUSAGE_THREAD, &after);
	return after.ru_nvcsw - before.ru_nvcsw;
}

static long job_alternate_with(long hot)
{
	REQUIRE(nice(5) > 0);
	for (;;) {
		burn_cold(MS);
		worker_start((struct worker *)hot, job_burn_hot, 3 * MS);
		nap(10 * MS);
	}
	return 0;
}

/* Having run ahead of its share, the outsider stays on the run queue as it sleeps. */
TEST(short_pauses_spin_while_the_only_other_thread_sleeps)
{
	struct worker *hot = worker_new(), *member = worker_new(), *outsider = worker_new();
	int session = session_open_on(hot);
	long sleeps;

	session_add_target(session, member);
	worker_pin(hot, 0);
	worker_pin(member, 1);
	worker_pin(outsider, 1);
	worker_start(outsider, job_alternate_with, (long)hot);
	session_begin_unpaced(session, 60);
	sleeps = worker_call(member, job_count_sleeps, 400 * MS);
	EXPECT_LT(sleeps, 5);
	EXPECT_GT(session_end(session).tally.pauses, 40);
}

TEST_HARNESS_MAIN
