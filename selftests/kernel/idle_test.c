// SPDX-License-Identifier: GPL-2.0
/*
 * With no session open, no hook is registered. The kernel lists no tracepoint's probes, so this
 * asks its function tracer whether any function of the module runs while every hook has cause to.
 */
#include <kselftest_harness.h>
#include <sched.h>
#include <sys/stat.h>

#include "code.h"
#include "domains.h"
#include "session.h"
#include "support.h"

#define TRACER	"/sys/kernel/tracing/instances/coz_idle_test"

/* Forks, wakes, switches, burns CPU time, visits a point, execs and exits. */
static void provoke_hooks(struct worker *worker)
{
	struct worker *child = worker_new_child(worker);

	worker_call(child, job_burn_hot, 20 * MS);
	worker_call(child, job_visit, 1);
	worker_start(child, job_exec_busy_shell, 0);
	nap(100 * MS);
	worker_kill(child);
	nap(20 * MS);
}

static bool module_runs_for(struct worker *worker)
{
	bool traced = false;
	char line[256];
	FILE *trace;

	write_text(TRACER "/trace", "");
	write_number(TRACER "/tracing_on", 1);
	provoke_hooks(worker);
	write_number(TRACER "/tracing_on", 0);
	trace = fopen(TRACER "/trace", "r");
	REQUIRE(trace);
	while (!traced && fgets(line, sizeof(line), trace))
		traced = line[0] != '#';
	fclose(trace);
	return traced;
}

FIXTURE(traced) {
};

FIXTURE_SETUP(traced)
{
	ASSERT_EQ(0, mkdir(TRACER, 0700));
}

FIXTURE_TEARDOWN_PARENT(traced)
{
	REQUIRE(rmdir(TRACER) == 0);
}

TEST_F(traced, the_module_runs_only_while_a_session_is_open)
{
	struct worker *worker = worker_new();
	int session, other;

	write_text(TRACER "/set_ftrace_filter", ":mod:coz");
	write_text(TRACER "/current_tracer", "function");
	EXPECT_FALSE(module_runs_for(worker));

	other = session_open();
	session = session_open_on(worker);
	session_add_probe(session, progress, 0);
	session_begin_unpaced(session, 50);
	close(other);
	EXPECT_TRUE(module_runs_for(worker));

	close(session);
	/* Lets deferred frees and announcements finish. */
	nap(200 * MS);
	EXPECT_FALSE(module_runs_for(worker));
}

/* @format reads the count of interrupts from its line. */
static long count_in_table(const char *format)
{
	FILE *table = fopen("/proc/interrupts", "r");
	char line[4096];
	long count = 0;

	REQUIRE(table);
	while (fgets(line, sizeof(line), table) && sscanf(line, format, &count) != 1)
		;
	fclose(table);
	return count;
}

static long timer_interrupts_of_cpu_0(int64_t ns)
{
	long before = count_in_table(" LOC: %ld");

	nap(ns);
	return count_in_table(" LOC: %ld") - before;
}

TEST(a_cpu_with_no_member_is_left_alone_until_one_comes)
{
	struct worker *outsider = worker_new(), *sleeper = worker_new();
	long alone, beside_session;
	int session;

	worker_pin(outsider, 0);
	worker_start(outsider, job_spin, 0);
	alone = timer_interrupts_of_cpu_0(400 * MS);
	session = session_open_on(sleeper);
	beside_session = timer_interrupts_of_cpu_0(400 * MS);
	EXPECT_LT(beside_session, alone + 20);

	session_add_target(session, outsider);
	EXPECT_NEAR(400, timer_interrupts_of_cpu_0(400 * MS) - alone, 15);
}

static long job_churn(long times)
{
	while (times--) {
		struct worker *child = worker_new();

		worker_rename(child, "newcomer");
		nap(15 * MS);
		worker_kill(child);
	}
	return 0;
}

TEST(processes_that_join_a_domain_interrupt_no_other_cpu)
{
	struct worker *outsider = worker_new(), *parent = worker_new();
	int session = session_open_in(MACHINE, FILTERS(NAME("newcomer")));
	long calls;

	worker_pin(outsider, 0);
	worker_pin(parent, 1);
	worker_start(outsider, job_spin, 0);
	worker_call(parent, job_churn, 1);
	calls = count_in_table(" CAL: %ld");
	worker_call(parent, job_churn, 20);
	EXPECT_LT(count_in_table(" CAL: %ld") - calls, 5);
	EXPECT_GE(session_status(session).joined_members, 21);
}

TEST(a_thread_that_joins_a_domain_as_it_runs_is_sampled)
{
	struct worker *leader = worker_new(), *spinner = worker_new_thread(leader);
	int session = session_open_in(MACHINE, FILTERS(NAME("newcomer")));
	struct sched_param priority = { .sched_priority = 1 };

	/* Nothing takes its CPU, so no switch rouses the sampler there. */
	worker_pin(leader, 1);
	worker_pin(spinner, 0);
	worker_start(spinner, job_spin, 0);
	/* Left on that CPU, the test itself would starve. */
	pin_self(1);
	REQUIRE(!sched_setscheduler(spinner->tid, SCHED_FIFO, &priority));
	nap(30 * MS);
	worker_rename(leader, "newcomer");
	nap(100 * MS);
	EXPECT_GT(session_status(session).tally.samples, 70);
}

TEST_HARNESS_MAIN
