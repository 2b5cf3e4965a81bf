// SPDX-License-Identifier: GPL-2.0
/* Experiments in lockstep, threads that spin or wake one another, and the time that hooks add. */
#include <kselftest_harness.h>
#include <poll.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define WATCH_NS	(100 * MS)
/* Longer than a CPU with no member takes to leave the lockstep. */
#define SETTLE_NS	(30 * MS)
#define CALLS		50

static struct coz_experiment unpaced(int speedup_percent, uint32_t flags)
{
	return (struct coz_experiment){
		.speedup = COZ_SPEEDUP_SCALE * speedup_percent / 100,
		.window_point = COZ_NO_WINDOW_POINT,
		.deadline_ns = COZ_MAX_DEADLINE_NS,
		.flags = flags,
	};
}

static struct coz_experiment in_lockstep(int speedup_percent)
{
	return unpaced(speedup_percent, COZ_EXPERIMENT_LOCKSTEP);
}

static struct coz_result watch(int session, struct coz_experiment experiment)
{
	session_begin(session, experiment);
	nap(WATCH_NS);
	return session_end(session);
}

static struct coz_result run_to_its_close(int session, struct coz_experiment experiment)
{
	experiment.window_point = 0;
	session_begin(session, experiment);
	REQUIRE(session_poll(session, PATIENCE) == POLLIN);
	return session_end(session);
}

FIXTURE(request) {
	int session;
};

FIXTURE_SETUP(request)
{
	self->session = session_open();
}

FIXTURE_TEARDOWN(request)
{
	close(self->session);
}

static int try_experiment(int session, struct coz_experiment experiment)
{
	int error = try_ioctl(session, COZ_IOC_BEGIN, &experiment);

	if (!error)
		session_end(session);
	return error;
}

TEST_F(request, lockstep_is_refused_with_what_it_cannot_go_with)
{
	struct coz_experiment others[] = { unpaced(50, COZ_EXPERIMENT_SLOWDOWN), unpaced(50, 0) };
	struct coz_experiment with_waits = in_lockstep(50);

	others[1].selector.flags = COZ_SELECT_ANY_CODE | COZ_SELECT_ONLY_WAITS;
	others[1].selector.waits = 1 << COZ_WAIT_CPU;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		EXPECT_EQ(0, try_experiment(self->session, others[i]));
		others[i].flags |= COZ_EXPERIMENT_LOCKSTEP;
		EXPECT_EQ(EINVAL, try_experiment(self->session, others[i]))
			TH_LOG("case %zu", i);
	}
	with_waits.selector.waits = COZ_WAITS_OF_CALLS;
	with_waits.critical_quotas = 1 << COZ_QUOTA_UNNAMED;
	EXPECT_EQ(0, try_experiment(self->session, with_waits));
	EXPECT_EQ(0, try_experiment(self->session, in_lockstep(0)));
}

TEST_F(request, the_reserved_field_must_be_0)
{
	struct coz_experiment experiment = in_lockstep(50);

	EXPECT_EQ(0, try_experiment(self->session, experiment));
	experiment.selector.reserved = 1;
	EXPECT_EQ(EINVAL, try_experiment(self->session, experiment));
}

static int try_spins(int session, const struct coz_range *spins, uint32_t count)
{
	struct coz_experiment experiment = in_lockstep(50);

	experiment.selector.spins = (uintptr_t)spins;
	experiment.selector.nr_spins = count;
	return try_experiment(session, experiment);
}

TEST_F(request, spins_must_be_readable_in_order_and_not_too_many)
{
	static const struct coz_range bad[][2] = {
		{ { 30, 40 }, { 10, 20 } }, { { 10, 21 }, { 20, 30 } }, { { 10, 20 }, { 30, 30 } },
	};
	static struct coz_range many[COZ_MAX_RANGES + 1];
	size_t page = getpagesize();
	char *edge = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct coz_range *last = (struct coz_range *)(edge + page) - 1;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(EINVAL, try_spins(self->session, bad[i], 2));

	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = (struct coz_range){ COZ_PLACE(1, i), COZ_PLACE(1, i + 1) };
	EXPECT_EQ(0, try_spins(self->session, many, COZ_MAX_RANGES));
	EXPECT_EQ(EINVAL, try_spins(self->session, many, COZ_MAX_RANGES + 1));
	EXPECT_EQ(EINVAL, try_spins(self->session, many, UINT32_MAX));

	ASSERT_EQ(0, mprotect(edge + page, page, PROT_NONE));
	*last = many[0];
	EXPECT_EQ(0, try_spins(self->session, last, 1));
	EXPECT_EQ(EFAULT, try_spins(self->session, last, 2));
	EXPECT_EQ(EFAULT, try_spins(self->session, NULL, 1));
}

/* Two members with a CPU each. The test shares the first, and mostly sleeps. */
FIXTURE(pair) {
	struct worker *first;
	struct worker *second;
	int session;
};

FIXTURE_SETUP(pair)
{
	self->first = worker_new();
	self->second = worker_new();
	worker_pin(self->first, 0);
	worker_pin(self->second, 1);
	pin_self(0);
	self->session = session_open_on(self->first);
	session_add_target(self->session, self->second);
}

FIXTURE_TEARDOWN(pair)
{
	close(self->session);
}

/*
 * A session's first steps are the longest, and later ones are as short as its samples allow.
 * Holds count as pauses, so with either a round of 1 ms must take half of that in virtual time.
 */
TEST_F(pair, the_selected_thread_gains_the_speedup_and_the_other_really_pauses)
{
	worker_start(self->first, job_spin_and_visit, 100);
	worker_start(self->second, job_spin, 0);
	session_add_probe(self->session, progress, 0);
	for (int i = 0; i < 2; i++) {
		struct coz_experiment experiment = in_lockstep(50);
		long first = self->first->rounds, second = self->second->rounds;
		struct coz_result result;

		experiment.min_visits = 200;
		result = run_to_its_close(self->session, experiment);
		first = self->first->rounds - first;
		second = self->second->rounds - second;

		EXPECT_LT(result.virtual_ns, (int64_t)result.real_ns / 2);
		/* Under sanitizers, a step costs far more than its hold. */
		if (kernel_slowness() > 1)
			continue;
		EXPECT_NEAR(result.tally.visits[0] * MS / 2, result.virtual_ns - result.overhead_ns, 8);
		/* The real time also has the holds, which take up to about a fifth of it. */
		EXPECT_GT(result.virtual_ns, (int64_t)result.real_ns * 38 / 100);
		/* It gets a little ahead where interrupts are slow. */
		EXPECT_NEAR(first / 2, second, 15);
	}
}

/*
 * In a counted guest the second CPU's clock is ahead by a part of each turn, so its timers seem
 * late. To take that for a pause adds 2% to the 1% that the clock itself is wrong by.
 */
TEST_F(pair, steps_slow_every_cpu_alike)
{
	long first, second;

	worker_start(self->first, job_spin, 0);
	worker_start(self->second, job_spin, 0);
	watch(self->session, in_lockstep(0));
	session_begin(self->session, in_lockstep(0));
	first = self->first->rounds;
	second = self->second->rounds;
	nap(10 * WATCH_NS);
	EXPECT_NEAR(self->first->rounds - first, self->second->rounds - second,
		    2 * kernel_slowness());
}

TEST_F(pair, members_queue_only_while_they_share_a_cpu)
{
	struct coz_result result;

	worker_start(self->first, job_spin, 0);
	worker_start(self->second, job_spin, 0);
	EXPECT_EQ(0, watch(self->session, unpaced(0, 0)).tally.queued_ns);

	worker_pin(self->first, 1);
	result = watch(self->session, unpaced(0, 0));
	EXPECT_NEAR(result.real_ns, result.tally.queued_ns, 10);
}

static long job_time_cold(long ns)
{
	int64_t began = now();

	burn_cold(ns);
	return now() - began;
}

static long job_turn_real_time(long priority)
{
	return sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority });
}

TEST_F(pair, a_real_time_member_is_never_paused)
{
	int64_t work_ns = WATCH_NS / 2, free_ns;

	worker_start(self->first, job_spin, 100);
	free_ns = worker_call(self->second, job_time_cold, work_ns);
	session_begin(self->session, in_lockstep(50));
	EXPECT_GT(worker_call(self->second, job_time_cold, work_ns), 2 * work_ns);
	ASSERT_EQ(0, worker_call(self->second, job_turn_real_time, 1));
	/* It is still interrupted, but for less than a step's hold. */
	EXPECT_NEAR(free_ns, worker_call(self->second, job_time_cold, work_ns), 50 / COZ_STEP_PARTS);
}

static const uint32_t either_way[] = { 0, COZ_EXPERIMENT_LOCKSTEP };

TEST_F(pair, a_thread_in_a_spin_range_is_counted_and_never_selected)
{
	struct coz_range spin = hot_range(session_add_program(self->session));

	worker_start(self->second, job_burn_hot, PATIENCE);
	for (size_t i = 0; i < ARRAY_SIZE(either_way); i++) {
		struct coz_experiment experiment = unpaced(50, either_way[i]);
		struct coz_tally tally = watch(self->session, experiment).tally;

		EXPECT_GT(tally.selected_ns, WATCH_NS / 2);
		EXPECT_EQ(0, tally.spinning_ns);

		experiment.selector.spins = (uintptr_t)&spin;
		experiment.selector.nr_spins = 1;
		tally = watch(self->session, experiment).tally;
		EXPECT_EQ(0, tally.selected_samples);
		EXPECT_EQ(0, tally.selected_ns);
		EXPECT_GT(tally.spinning_ns, WATCH_NS / 2);
		EXPECT_NEAR(tally.sampled_ns, tally.spinning_ns, 3);
	}
}

TEST_F(pair, a_spinning_thread_saves_no_time_and_is_excused_its_debts)
{
	struct coz_range spin = hot_range(session_add_program(self->session));
	struct coz_experiment experiment = in_lockstep(80);
	struct coz_result result;

	experiment.selector.flags = COZ_SELECT_ANY_CODE;
	experiment.selector.spins = (uintptr_t)&spin;
	experiment.selector.nr_spins = 1;
	worker_start(self->second, job_spin, 100);
	/* Alone, it saves no time but that of the holds. */
	result = watch(self->session, experiment);
	EXPECT_GT(result.virtual_ns, (int64_t)result.real_ns * 3 / 4);

	worker_start(self->first, job_spin, 0);
	session_begin(self->session, experiment);
	EXPECT_TRUE(worker_runs_free(self->second, self->first));
}

static long job_yield(long unused)
{
	(void)unused;
	for (;;)
		sched_yield();
	return 0;
}

TEST_F(pair, a_thread_in_sched_yield_is_counted_and_never_selected)
{
	worker_start(self->second, job_yield, 0);
	for (size_t i = 0; i < ARRAY_SIZE(either_way); i++) {
		struct coz_experiment experiment = unpaced(50, either_way[i]);
		struct coz_tally tally;

		experiment.selector.flags = COZ_SELECT_ANY_CODE | COZ_SELECT_SYSCALL;
		experiment.selector.syscall = SYS_sched_yield;
		tally = watch(self->session, experiment).tally;
		EXPECT_EQ(0, tally.selected_samples);
		EXPECT_GT(tally.spinning_ns, tally.sampled_ns / 2);
		EXPECT_LE(tally.spinning_ns, tally.sampled_ns);
	}
}

/* Each side naps before it wakes the other, so that the other is surely asleep. */
static long job_call(long callee)
{
	for (int i = 0; i < CALLS; i++) {
		nap(MS / 2);
		worker_call((struct worker *)callee, job_nap, MS / 2);
	}
	return 0;
}

TEST_F(pair, only_wakes_between_members_are_hand_overs)
{
	job_call((long)self->second);
	EXPECT_EQ(0, session_status(self->session).tally.hand_overs);

	worker_call(self->first, job_call, (long)self->second);
	EXPECT_EQ(2 * CALLS, session_status(self->session).tally.hand_overs);

	session_begin(self->session, in_lockstep(50));
	worker_call(self->first, job_call, (long)self->second);
	EXPECT_EQ(2 * CALLS, session_end(self->session).tally.hand_overs);
}

static long job_ping(long callee)
{
	for (;;) {
		worker_call((struct worker *)callee, job_burn_hot, MS / 10);
		progress();
	}
	return 0;
}

TEST_F(pair, a_ping_pong_has_overhead_but_no_more_than_its_virtual_time)
{
	struct coz_experiment experiment = unpaced(0, 0);
	struct coz_result result;

	worker_pin(self->second, 0);
	session_add_probe(self->session, progress, 0);
	worker_start(self->first, job_ping, (long)self->second);
	experiment.length_ns = WATCH_NS / 2;
	result = run_to_its_close(self->session, experiment);
	EXPECT_GT(result.overhead_ns, 0);
	/* The work itself is no overhead. */
	EXPECT_LE(result.overhead_ns + result.tally.visits[0] * MS / 10, result.virtual_ns);

	/* Credit comes in lumps, which leave some windows of one visit with next to no time. */
	experiment = in_lockstep(100);
	experiment.selector.flags = COZ_SELECT_ANY_CODE;
	experiment.warmup_ns = MS;
	experiment.min_visits = 1;
	for (int i = 0; i < 40; i++) {
		result = run_to_its_close(self->session, experiment);
		EXPECT_LE(result.overhead_ns, MAX(result.virtual_ns, 0));
	}
}

static long timer_interrupts_of_second_cpu(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[1024];
	long count = -1;

	REQUIRE(file);
	while (count < 0 && fgets(line, sizeof(line), file))
		if (sscanf(line, " LOC: %*d %ld", &count) != 1)
			count = -1;
	fclose(file);
	REQUIRE(count >= 0);
	return count;
}

static long interrupts_a_second(void)
{
	long before;
	int64_t began;

	nap(SETTLE_NS);
	before = timer_interrupts_of_second_cpu();
	began = now();
	nap(WATCH_NS);
	return (timer_interrupts_of_second_cpu() - before) * SECOND / (now() - began);
}

/* A step that finds no experiment leaves no trace in a tally, so the interrupts are counted. */
FIXTURE(stepping) {
	int session;
	long most_without_steps;
};

FIXTURE_SETUP(stepping)
{
	struct worker *worker = worker_new();

	worker_pin(worker, 1);
	pin_self(0);
	self->session = session_open_on(worker);
	worker_start(worker, job_spin, 100);
	/* There are at least 1,000 steps a second. */
	self->most_without_steps = interrupts_a_second() + 300;
	session_begin(self->session, in_lockstep(50));
	ASSERT_GT(interrupts_a_second(), self->most_without_steps);
}

FIXTURE_TEARDOWN(stepping)
{
	close(self->session);
}

TEST_F(stepping, stops_when_the_experiment_ends)
{
	session_end(self->session);
	EXPECT_LE(interrupts_a_second(), self->most_without_steps);
}

TEST_F(stepping, stops_at_the_deadline)
{
	ASSERT_EQ(0, try_extend(self->session, MS));
	EXPECT_LE(interrupts_a_second(), self->most_without_steps);
	EXPECT_EQ(COZ_WINDOW_CUT, session_end(self->session).window);
}

/* The last session to close cancels the timers. With another open, they must stop by themselves. */
TEST_F(stepping, stops_when_its_session_closes)
{
	int other = session_open_on(worker_new());

	close(self->session);
	self->session = other;
	/* Nor is a thread sampled that is no member. */
	EXPECT_LE(interrupts_a_second(), self->most_without_steps - 1000);
}

TEST_HARNESS_MAIN
