// SPDX-License-Identifier: GPL-2.0
/* Virtual time, and the pauses that make it true. */
#include <kselftest_harness.h>
#include <poll.h>
#include <sys/epoll.h>
#include <time.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define WATCH_NS	(200 * MS)

FIXTURE(one_thread) {
	struct worker *worker;
	int session;
};

FIXTURE_VARIANT(one_thread) {
	int speedup_percent;
	int hot_percent;
};

FIXTURE_VARIANT_ADD(one_thread, half_of_all) { 50, 100 };
FIXTURE_VARIANT_ADD(one_thread, all_of_a_third) { 100, 33 };
FIXTURE_VARIANT_ADD(one_thread, all_of_nothing) { 100, 0 };

FIXTURE_SETUP(one_thread)
{
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	session_add_probe(self->session, progress, 0);
	worker_start(self->worker, job_spin_and_visit, variant->hot_percent);
}

FIXTURE_TEARDOWN(one_thread)
{
	close(self->session);
}

static struct coz_result run_to_its_close(int session, struct coz_experiment experiment,
					  const struct worker *worker)
{
	bool closed;

	session_begin(session, experiment);
	closed = session_poll(session, PATIENCE) == POLLIN;
	if (!closed) {
		struct coz_tally tally = session_status(session).tally;

		/* These tell a lost probe from an endless pause. */
		fprintf(stderr, "# %ld rounds, %llu visits, %llu samples, %llu ms paused\n",
			worker->rounds, tally.visits[0], tally.samples, tally.paused_ns / MS);
	}
	REQUIRE(closed);
	return session_end(session);
}

TEST_F(one_thread, saves_the_speedup_times_the_share)
{
	struct coz_experiment experiment = {
		.speedup = COZ_SPEEDUP_SCALE * variant->speedup_percent / 100,
		.min_visits = 8000,
	};
	int64_t expected = variant->speedup_percent * variant->hot_percent / 100;
	struct coz_result result;
	int64_t saved, credited;

	result = run_to_its_close(self->session, experiment, self->worker);
	saved = (int64_t)result.real_ns - result.virtual_ns;
	credited = result.tally.selected_ns * variant->speedup_percent / 100;

	EXPECT_LE(llabs(100 * saved / (int64_t)result.real_ns - expected), 3);
	EXPECT_LE(llabs(saved - credited), credited / 50);
}

TEST_F(one_thread, a_drag_pauses_it_whatever_it_runs_and_saves_nothing)
{
	struct coz_experiment experiment = {
		.speedup = COZ_SPEEDUP_SCALE / 2,
		.min_visits = 100,
		.flags = COZ_EXPERIMENT_SLOWDOWN,
	};
	struct coz_result result;

	result = run_to_its_close(self->session, experiment, self->worker);
	EXPECT_EQ(result.real_ns, result.virtual_ns);
	EXPECT_NEAR(result.tally.sampled_ns / 2, result.tally.paused_ns, 5);
}

/* One member runs the selected code on CPU 0, and a bystander is left to the test on CPU 1. */
FIXTURE(pair) {
	struct worker *hot;
	struct worker *bystander;
	int session;
};

FIXTURE_SETUP(pair)
{
	self->hot = worker_new();
	self->bystander = worker_new();
	worker_pin(self->hot, 0);
	worker_pin(self->bystander, 1);
	self->session = session_open_on(self->hot);
	session_add_target(self->session, self->bystander);
	worker_start(self->hot, job_spin, 100);
}

FIXTURE_TEARDOWN(pair)
{
	close(self->session);
}

TEST_F(pair, nothing_pauses_at_0_percent)
{
	struct coz_result result;

	worker_start(self->bystander, job_spin, 0);
	session_begin_unpaced(self->session, 0);
	EXPECT_TRUE(worker_runs_free(self->bystander, self->hot));
	result = session_end(self->session);
	EXPECT_GT(result.tally.selected_samples, 0);
	EXPECT_EQ(0, result.tally.pauses);
	EXPECT_EQ(0, result.tally.paused_ns);
	EXPECT_EQ(result.real_ns, result.virtual_ns);
}

TEST_F(pair, the_bystander_really_pauses_until_the_end)
{
	struct coz_result result;

	worker_start(self->bystander, job_spin, 0);
	session_begin_unpaced(self->session, 100);
	EXPECT_TRUE(worker_is_held(self->bystander, self->hot));
	result = session_end(self->session);

	/* The pause that the end cut short belongs to its own experiment, and not to the next. */
	session_begin_unpaced(self->session, 0);
	EXPECT_GT(result.tally.pauses, 0);
	EXPECT_TRUE(worker_runs_free(self->bystander, self->hot));
	EXPECT_EQ(0, session_end(self->session).tally.paused_ns);
}

TEST_F(pair, the_pauses_add_up_to_the_time_saved)
{
	struct coz_result result;

	worker_start(self->bystander, job_spin, 0);
	session_begin_unpaced(self->session, 50);
	nap(2 * WATCH_NS);
	result = session_end(self->session);
	EXPECT_NEAR(result.tally.selected_ns / 2, result.tally.paused_ns, 5);
}

static int64_t cpu_time_of(const struct worker *worker)
{
	struct timespec used;
	clockid_t clock;

	REQUIRE(!clock_getcpuclockid(worker->pid, &clock) && !clock_gettime(clock, &used));
	return used.tv_sec * 1000 * MS + used.tv_nsec;
}

/* A member that ran, or spun in its pauses, would take half. */
TEST_F(pair, an_outsider_gets_the_cpu_of_a_paused_member)
{
	struct worker *outsider = worker_new();
	int64_t outsider_ns, member_ns;

	worker_pin(outsider, 1);
	worker_start(outsider, job_spin, 0);
	worker_start(self->bystander, job_spin, 0);
	session_begin_unpaced(self->session, 100);
	outsider_ns = cpu_time_of(outsider);
	member_ns = cpu_time_of(self->bystander);
	nap(2 * WATCH_NS);
	outsider_ns = cpu_time_of(outsider) - outsider_ns;
	member_ns = cpu_time_of(self->bystander) - member_ns;
	EXPECT_GT(outsider_ns, 10 * member_ns);
}

TEST_F(pair, pauses_stop_at_the_deadline_unasked)
{
	struct coz_experiment experiment = {
		.speedup = COZ_SPEEDUP_SCALE,
		.window_point = COZ_NO_WINDOW_POINT,
		.deadline_ns = WATCH_NS,
	};
	struct coz_result result;

	worker_start(self->bystander, job_spin, 0);
	session_begin(self->session, experiment);
	nap(WATCH_NS);
	EXPECT_TRUE(worker_runs_free(self->bystander, self->hot));
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CUT, result.window);
	EXPECT_GT(result.tally.pauses, 0);
}

TEST_F(pair, a_sleeper_carries_no_debt_into_the_next_experiment)
{
	session_begin_unpaced(self->session, 100);
	nap(WATCH_NS);
	session_end(self->session);
	session_begin_unpaced(self->session, 0);
	worker_call(self->bystander, job_burn_hot, 20 * MS);
	EXPECT_EQ(0, session_end(self->session).tally.pauses);
}

/* Returns how many system calls were interrupted, plus 1 if a signal came. */
static long job_count_disturbances(long ns)
{
	struct timespec moment = { .tv_nsec = MS }, no_wait = {};
	int epoll = epoll_create1(0);
	struct epoll_event event;
	long disturbances = 0;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	for (int64_t until = now() + ns; now() < until;) {
		burn_cold(MS);
		disturbances += nanosleep(&moment, NULL) != 0;
		/* Unlike most calls, this one is never restarted. */
		disturbances += epoll_wait(epoll, &event, 1, 1) != 0;
	}
	return disturbances + (sigtimedwait(&all, NULL, &no_wait) > 0);
}

TEST_F(pair, a_paused_member_sees_no_signal_and_no_eintr)
{
	session_begin_unpaced(self->session, 50);
	EXPECT_EQ(0, worker_call(self->bystander, job_count_disturbances, 2 * WATCH_NS));
	EXPECT_GT(session_end(self->session).tally.pauses, 5);
}

TEST_F(pair, sigkill_ends_a_pause)
{
	int64_t killed_at;

	worker_start(self->bystander, job_spin, 0);
	session_begin_unpaced(self->session, 100);
	ASSERT_TRUE(worker_is_held(self->bystander, self->hot));
	killed_at = now();
	worker_kill(self->bystander);
	EXPECT_LT(now() - killed_at, kernel_slowness() * 20 * MS);
	EXPECT_EQ(1, session_status(self->session).members);
}

TEST_HARNESS_MAIN
