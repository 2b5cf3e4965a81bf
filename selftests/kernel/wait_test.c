// SPDX-License-Identifier: GPL-2.0
/* Experiments that select waits: which are credited, and the pauses that follow. */
#include <kselftest_harness.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#include "code.h"
#include "paths.h"
#include "session.h"
#include "support.h"

#define SLEEP_NS	(100 * MS)
#define TOLERANCE	10
#define STRAY_NS	(5 * MS)

#define WAIT(kind)	(1U << COZ_WAIT_##kind)
#define ANY_WAIT	(COZ_SELECT_ANY_CODE | COZ_SELECT_ONLY_WAITS)

static long interruptions;

/* Beside burn_hot(), and so selected with it. Gives the time that it really took. */
[[gnu::noipa, gnu::section("coz_hot")]] static long job_hot_sleep(long ns)
{
	int64_t began = now();
	struct timespec left = { .tv_nsec = ns };
	long error;

	do {
		asm volatile("syscall" : "=a"(error) : "a"(SYS_nanosleep), "D"(&left), "S"(&left)
			     : "rcx", "r11", "memory");
		interruptions += error == -EINTR;
	} while (error == -EINTR);
	return now() - began;
}

static void on_signal(int number)
{
	(void)number;
}

static long job_count_interruptions(long unused)
{
	(void)unused;
	signal(SIGALRM, on_signal);
	return interruptions;
}

static long job_set_alarms(long ns)
{
	struct timeval period = { .tv_usec = ns / 1000 };

	return setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
}

static sem_t baton;

static long job_take_baton(long ns)
{
	int64_t end = now() + ns;

	return sem_clockwait(&baton, CLOCK_MONOTONIC,
			     &(struct timespec){ end / SECOND, end % SECOND });
}

static long job_pass_baton(long after_ns)
{
	burn_cold(after_ns);
	return sem_post(&baton);
}

FIXTURE(waits) {
	struct worker *sleeper;
	struct worker *other;
	struct path path;
	int session;
};

FIXTURE_SETUP(waits)
{
	sem_init(&baton, false, 0);
	self->sleeper = worker_new();
	self->other = worker_new_thread(self->sleeper);
	worker_pin(self->sleeper, 0);
	worker_pin(self->other, 1);
	self->session = session_open_on(self->sleeper);
	self->path = path_follow(self->session);
}

FIXTURE_TEARDOWN(waits)
{
	worker_kill(self->sleeper);
	path_close(&self->path);
}

/* Ends an experiment at 50%. */
static void expect_credit(struct __test_metadata *_metadata, int session, int64_t waited_ns)
{
	struct coz_result result = session_end(session);

	EXPECT_NEAR(waited_ns, result.tally.waited_ns, TOLERANCE);
	EXPECT_NEAR(waited_ns / 2, result.real_ns - result.virtual_ns, TOLERANCE);
}

static void begin_on_waits_of_hot_code(int session, uint32_t waits, int speedup_percent)
{
	session_begin(session, (struct coz_experiment){
		.selector = { .flags = COZ_SELECT_ONLY_WAITS, .waits = waits },
		.speedup = COZ_SPEEDUP_SCALE * speedup_percent / 100,
		.window_point = COZ_NO_WINDOW_POINT,
	});
}

TEST_F(waits, selected_sleeps_are_credited_and_last_no_longer)
{
	begin_on_waits_of_hot_code(self->session, WAIT(TIMER), 50);
	for (int i = 0; i < 4; i++)
		EXPECT_NEAR(SLEEP_NS / 2, worker_call(self->sleeper, job_hot_sleep, SLEEP_NS / 2),
			    TOLERANCE);
	expect_credit(_metadata, self->session, 2 * SLEEP_NS);
}

TEST_F(waits, other_code_other_kinds_and_time_on_a_cpu_are_not)
{
	begin_on_waits_of_hot_code(self->session, WAIT(TIMER), 50);
	for (int i = 0; i < 2; i++)
		worker_call(self->sleeper, job_nap, SLEEP_NS / 4);
	worker_call(self->sleeper, job_burn_hot, SLEEP_NS / 4);
	expect_credit(_metadata, self->session, 0);

	begin_on_waits_of_hot_code(self->session, COZ_WAITS_OF_CALLS & ~WAIT(TIMER), 50);
	for (int i = 0; i < 2; i++)
		worker_call(self->sleeper, job_hot_sleep, SLEEP_NS / 4);
	expect_credit(_metadata, self->session, 0);
}

TEST_F(waits, an_earlier_sleep_is_credited_from_the_experiments_start)
{
	worker_start(self->sleeper, job_hot_sleep, 2 * SLEEP_NS);
	nap(SLEEP_NS);
	begin_on_waits_of_hot_code(self->session, WAIT(TIMER), 50);
	worker_wait(self->sleeper);
	expect_credit(_metadata, self->session, SLEEP_NS);
}

TEST_F(waits, two_such_sleeps_owe_each_other_nothing)
{
	worker_start(self->sleeper, job_hot_sleep, 2 * SLEEP_NS);
	worker_start(self->other, job_hot_sleep, 2 * SLEEP_NS + STRAY_NS);
	nap(SLEEP_NS);
	begin_on_waits_of_hot_code(self->session, WAIT(TIMER), 50);
	worker_wait(self->other);
	EXPECT_LT(session_status(self->session).tally.paused_ns, STRAY_NS);
	EXPECT_NEAR(2 * SLEEP_NS, session_end(self->session).tally.waited_ns, TOLERANCE);
}

TEST_F(waits, a_sleep_that_alarms_interrupt_is_credited_whole)
{
	worker_call(self->sleeper, job_count_interruptions, 0);
	begin_on_waits_of_hot_code(self->session, WAIT(TIMER), 50);
	worker_start(self->sleeper, job_hot_sleep, SLEEP_NS);
	worker_call(self->other, job_set_alarms, SLEEP_NS * 2 / 7);
	nap(SLEEP_NS * 13 / 14);
	worker_call(self->other, job_set_alarms, 0);
	worker_wait(self->sleeper);
	expect_credit(_metadata, self->session, SLEEP_NS);
	EXPECT_EQ(3, worker_call(self->sleeper, job_count_interruptions, 0));
}

TEST_F(waits, so_is_one_that_an_outsider_signals)
{
	worker_call(self->sleeper, job_count_interruptions, 0);
	/* Until a timer has ended it once, it might be a wait for signals. */
	worker_call(self->sleeper, job_hot_sleep, STRAY_NS);
	begin_on_waits_of_hot_code(self->session, WAIT(TIMER), 50);
	worker_start(self->sleeper, job_hot_sleep, SLEEP_NS);
	for (int i = 0; i < 3; i++) {
		nap(SLEEP_NS / 4);
		ASSERT_EQ(0, tgkill(self->sleeper->pid, self->sleeper->tid, SIGALRM));
	}
	worker_wait(self->sleeper);
	expect_credit(_metadata, self->session, SLEEP_NS);
	EXPECT_EQ(3, worker_call(self->sleeper, job_count_interruptions, 0));
}

TEST_F(waits, a_wait_that_a_member_ends_is_not_credited_where_a_timeout_is)
{
	struct coz_experiment experiment = {
		.selector.flags = ANY_WAIT | COZ_SELECT_SYSCALL,
		.selector.syscall = SYS_futex,
		.selector.waits = COZ_WAITS_OF_CALLS,
		.speedup = COZ_SPEEDUP_SCALE / 2,
		.window_point = COZ_NO_WINDOW_POINT,
	};

	session_begin(self->session, experiment);
	ASSERT_EQ(-1, worker_call(self->sleeper, job_take_baton, SLEEP_NS));
	expect_credit(_metadata, self->session, SLEEP_NS);

	session_begin(self->session, experiment);
	worker_start(self->sleeper, job_take_baton, PATIENCE);
	worker_call(self->other, job_pass_baton, SLEEP_NS / 2);
	worker_wait(self->sleeper);
	EXPECT_EQ(0, self->sleeper->result);
	EXPECT_EQ(0, session_end(self->session).tally.waited_ns);
}

/* The percentage of the next @ns in which the spinning @worker gets on. */
static long speed(struct worker *worker, int64_t ns)
{
	long before = worker->rounds;

	nap(ns);
	return (worker->rounds - before) * MS * 100 / ns;
}

TEST_F(waits, a_sleep_that_outlasts_its_experiment_leaves_no_pause)
{
	long free_speed;

	worker_call(self->sleeper, job_hot_sleep, 2 * SLEEP_NS);
	worker_start(self->other, job_spin, 0);
	free_speed = speed(self->other, SLEEP_NS);
	path_speed_up_waits(&self->path, WAIT(TIMER), 100);
	worker_start(self->sleeper, job_hot_sleep, 3 * SLEEP_NS);
	EXPECT_LT(speed(self->other, SLEEP_NS), free_speed / 4);
	session_end(self->session);
	EXPECT_GT(speed(self->other, SLEEP_NS), free_speed * 3 / 4);

	/* Nor does its end, in an experiment on something else. */
	begin_on_waits_of_hot_code(self->session, WAIT(DISK), 100);
	worker_wait(self->sleeper);
	EXPECT_NEAR(3 * SLEEP_NS, self->sleeper->result, TOLERANCE);
	EXPECT_GT(speed(self->other, SLEEP_NS), free_speed * 3 / 4);
	EXPECT_EQ(0, session_end(self->session).tally.pauses);
}

TEST_F(waits, a_thread_that_is_killed_in_its_sleep_holds_nobody_back)
{
	struct worker *victim = worker_new_child(self->sleeper);
	long free_speed;

	worker_start(self->other, job_spin, 0);
	free_speed = speed(self->other, SLEEP_NS);
	worker_call(victim, job_hot_sleep, STRAY_NS);
	worker_start(victim, job_hot_sleep, 9 * SLEEP_NS);
	nap(SLEEP_NS);
	path_speed_up_waits(&self->path, WAIT(TIMER), 100);
	worker_kill(victim);
	nap(SLEEP_NS / 4);
	EXPECT_GT(speed(self->other, SLEEP_NS), free_speed * 3 / 4);
}

TEST_F(waits, more_cpus_shorten_the_queue_for_one)
{
	struct coz_result result;

	worker_pin(self->sleeper, 1);
	path_speed_up_waits(&self->path, WAIT(CPU), 50);
	worker_start(self->other, job_burn_hot, SLEEP_NS);
	worker_call(self->sleeper, job_burn_hot, SLEEP_NS);
	worker_wait(self->other);
	result = session_end(self->session);
	EXPECT_GT(result.tally.waited_ns, SLEEP_NS);
	EXPECT_NEAR(result.real_ns / 2, result.virtual_ns, 2 * TOLERANCE);
}

static long job_take_baton_and_burn(long ns)
{
	job_take_baton(SECOND);
	return job_burn_hot(ns);
}

static long job_nap_and_burn(long ns)
{
	for (;;) {
		nap(ns);
		burn_cold(ns / 8);
	}
	return 0;
}

/* A thread that another has woken pauses for those that queue, who are no members here. */
TEST_F(waits, more_cpus_are_shared_with_outsiders)
{
	struct worker *rivals[3];

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
		rivals[i] = worker_new();
		worker_pin(rivals[i], 1);
		worker_start(rivals[i], job_spin, 0);
	}
	for (int percent = 10; percent <= 50; percent += 40) {
		struct coz_result result;

		path_speed_up_waits(&self->path, WAIT(CPU), percent);
		for (int i = 0; i < 8; i++) {
			worker_start(self->other, job_take_baton_and_burn, SLEEP_NS / 4);
			worker_call(self->sleeper, job_pass_baton, STRAY_NS);
			worker_wait(self->other);
		}
		result = session_end(self->session);
		EXPECT_NEAR(result.real_ns * (100 - percent) / 100, result.virtual_ns, 2 * TOLERANCE);
		EXPECT_GE(result.tally.foreseen_ns * percent / 100, result.real_ns - result.virtual_ns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++)
		worker_kill(rivals[i]);
}

TEST_F(waits, as_many_cpus_as_there_are_gain_nothing_beside_an_outsider)
{
	struct worker *rival = worker_new();
	struct coz_result result;

	worker_pin(rival, 1);
	worker_pin(self->sleeper, 1);
	worker_start(rival, job_spin, 0);
	worker_start(self->sleeper, job_nap_and_burn, STRAY_NS);
	path_speed_up_waits(&self->path, WAIT(CPU), 0);
	worker_call(self->other, job_burn_hot, SLEEP_NS);
	result = session_end(self->session);
	EXPECT_EQ(result.real_ns, result.virtual_ns);
	EXPECT_EQ(0, result.tally.pauses);
	worker_kill(rival);
}

static int try_begin(int session, struct coz_experiment experiment)
{
	int error = try_ioctl(session, COZ_IOC_BEGIN, &experiment);

	if (!error)
		session_end(session);
	return error;
}

#define TRY_BEGIN(...) try_begin(self->session, (struct coz_experiment){ __VA_ARGS__ })
#define TRY_WAITS(mask, bits) TRY_BEGIN(.selector.waits = (mask), .selector.flags = (bits))

TEST_F(waits, bad_masks_and_flags_are_refused)
{
	for (int bit = 0; bit < 32; bit++)
		EXPECT_EQ((COZ_WAITS_OF_CALLS | WAIT(CPU)) & 1U << bit ? 0 : EINVAL,
			  TRY_WAITS(1U << bit, ANY_WAIT));
	EXPECT_EQ(0, TRY_WAITS(COZ_WAITS_OF_CALLS, COZ_SELECT_SYSCALL | COZ_SELECT_NO_CALLBACKS));
	EXPECT_EQ(EINVAL, TRY_WAITS(WAIT(DISK), COZ_SELECT_IN_KERNEL));
	EXPECT_EQ(EINVAL, TRY_WAITS(WAIT(DISK), COZ_SELECT_PROCESS));
	EXPECT_EQ(EINVAL, TRY_WAITS(WAIT(CPU) | WAIT(DISK), ANY_WAIT));
	EXPECT_EQ(EINVAL, TRY_WAITS(WAIT(CPU), COZ_SELECT_ANY_CODE));
	EXPECT_EQ(EINVAL, TRY_WAITS(WAIT(CPU), COZ_SELECT_ONLY_WAITS));
	EXPECT_EQ(EINVAL, TRY_WAITS(WAIT(CPU), ANY_WAIT | COZ_SELECT_SYSCALL));
	EXPECT_EQ(0, TRY_BEGIN(.critical_quotas = ~1ULL));
	EXPECT_EQ(EINVAL, TRY_BEGIN(.critical_quotas = 1 << COZ_QUOTA_NONE));
	EXPECT_EQ(0, TRY_BEGIN(.quota_period_ns = COZ_MAX_DEADLINE_NS));
	EXPECT_EQ(EINVAL, TRY_BEGIN(.quota_period_ns = COZ_MAX_DEADLINE_NS + 1));
}

TEST_HARNESS_MAIN
