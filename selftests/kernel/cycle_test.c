// SPDX-License-Identifier: GPL-2.0
/* Load, attach, kill and unload, again and again, under members in every state. */
#include <kselftest_harness.h>

#include "chance.h"
#include "code.h"
#include "domains.h"
#include "session.h"
#include "support.h"

#define FREEZER	INNER "/cgroup.freeze"

static long job_breed(long unused)
{
	(void)unused;
	for (;;) {
		pid_t child = fork();

		if (!child) {
			burn_cold(MS);
			progress();
			_exit(0);
		}
		waitpid(child, NULL, 0);
	}
	return 0;
}

/* Stops itself once its experiment has paused someone. */
static void hold_session(const struct worker *target, bool by_cgroup, bool in_lockstep, int speedup)
{
	int session = by_cgroup ? session_open_in(OUTER, NO_FILTERS) : session_open_on(target);

	session_follow_path(session);
	session_add_probe(session, progress, 0);
	if (in_lockstep)
		session_begin_in_lockstep(session, speedup);
	else
		session_begin_unpaced(session, speedup);
	REQUIRE(EVENTUALLY(session_status(session).tally.pauses > 0));
	raise(SIGSTOP);
}

static bool moves(struct worker *worker)
{
	long before = worker->rounds;

	return EVENTUALLY(worker->rounds > before + 2);
}

FIXTURE(members) {
	struct worker *hot;
	struct worker *idle;
	struct worker *stopped;
	struct worker *frozen;
	struct worker *breeder;
};

FIXTURE_SETUP(members)
{
	cgroups_create();
	self->hot = worker_new_in(OUTER);
	self->idle = worker_new_child(self->hot);
	self->stopped = worker_new_child(self->hot);
	self->frozen = worker_new_child(self->hot);
	self->breeder = worker_new_child(self->hot);
	cgroup_move(INNER, self->frozen->pid);
	worker_start(self->hot, job_spin, 100);
	worker_start(self->stopped, job_spin_and_visit, 0);
	worker_start(self->frozen, job_spin_and_visit, 0);
	worker_start(self->breeder, job_breed, 0);
	chance_start(0);
}

FIXTURE_TEARDOWN_PARENT(members)
{
	write_text(OUTER "/cgroup.kill", "1");
	cgroups_remove();
}

TEST_F_TIMEOUT(members, outlive_the_module, SOAK_SECONDS)
{
	long rounds = rounds_or(4);

	for (long round = 0; round < rounds; round++) {
		int speedup = one_in(2) ? 100 : 80, status;
		pid_t holder = fork();

		if (!holder)
			hold_session(self->hot, round % 2, round / 2 % 2, speedup);
		ASSERT_EQ(holder, waitpid(holder, &status, WUNTRACED));
		ASSERT_TRUE(WIFSTOPPED(status));
		nap(chance_below(30 * MS));
		ASSERT_EQ(0, kill(self->stopped->pid, SIGSTOP));
		write_text(FREEZER, "1");
		nap(chance_below(30 * MS));

		ASSERT_EQ(0, kill(holder, SIGKILL));
		ASSERT_EQ(holder, waitpid(holder, NULL, 0));
		ASSERT_EQ(0, try_unload());

		/* Any work left queued on these would now call into freed code. */
		ASSERT_EQ(0, kill(self->stopped->pid, SIGCONT));
		write_text(FREEZER, "0");
		ASSERT_TRUE(moves(self->stopped) && moves(self->frozen));
		ASSERT_EQ(job_read_code(0), worker_call(self->idle, job_read_code, 0));
		ASSERT_EQ(0, try_load());
	}
	printf("# %ld cycles\n", rounds);
}

static void set_and_clear_a_probe(const struct worker *target)
{
	int session = session_open_on(target);

	session_add_probe(session, progress, 0);
	raise(SIGSTOP);
	try_clear_point(session, 0);
	pause();
}

/* After a rest, the kernel waits for RCU before it patches. The kill falls in that wait. */
TEST_F_TIMEOUT(members, keep_no_breakpoint_if_the_agent_dies_as_it_removes_one, 120)
{
	for (int round = 0; round < 4; round++) {
		pid_t holder = fork();

		if (!holder)
			set_and_clear_a_probe(self->idle);
		ASSERT_EQ(holder, waitpid(holder, NULL, WUNTRACED));
		nap(150 * MS);
		ASSERT_EQ(0, kill(holder, SIGCONT));
		nap((2 + round) * MS);
		ASSERT_EQ(0, kill(holder, SIGKILL));
		ASSERT_EQ(holder, waitpid(holder, NULL, 0));
		ASSERT_EQ(job_read_code(0), worker_call(self->idle, job_read_code, 0));
	}
}

TEST_HARNESS_MAIN
