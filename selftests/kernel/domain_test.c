// SPDX-License-Identifier: GPL-2.0
/* Threads join and leave a domain as they are born, moved and renamed. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <linux/sched.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "code.h"
#include "domains.h"
#include "rings.h"
#include "session.h"
#include "support.h"

#define INIT		1
#define KTHREADD	2
#define NOP		0x90
#define VISITS		10

/* What this program does when job_exec_as() starts it. */
[[gnu::constructor(101)]] static void visit_and_exit(void)
{
	if (getenv("VISIT_AND_EXIT"))
		_exit(job_visit(VISITS));
}

static long job_exec_as(long name)
{
	unlink((char *)name);
	REQUIRE(symlink("/proc/self/exe", (char *)name) == 0);
	setenv("VISIT_AND_EXIT", "1", true);
	_exit(execl((char *)name, (char *)name, NULL));
}

static void run_to_exit_as(struct worker *worker, const char *name)
{
	int status;

	worker_start(worker, job_exec_as, (long)name);
	REQUIRE(waitpid(worker->pid, &status, 0) == worker->pid && status == 0);
}

static long job_clone_into(long cgroup)
{
	struct clone_args arguments = {
		.flags = CLONE_INTO_CGROUP,
		.exit_signal = SIGCHLD,
		.cgroup = open((char *)cgroup, O_RDONLY),
	};
	long pid = syscall(SYS_clone3, &arguments, sizeof(arguments));

	REQUIRE(pid >= 0);
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(pause());
	}
	return pid;
}

FIXTURE(domain) {};

FIXTURE_SETUP(domain)
{
	cgroups_create();
}

FIXTURE_TEARDOWN_PARENT(domain)
{
	int error = try_load();

	REQUIRE(error == 0 || error == EEXIST);
	cgroups_remove();
}

TEST_F(domain, takes_those_present_in_the_cgroup_and_below)
{
	struct worker *outer = worker_new_in(OUTER), *inner = worker_new_in(INNER);
	struct worker *thread = worker_new_thread(inner), *beside = worker_new_in(BESIDE);
	int session = session_open_in(OUTER, NO_FILTERS);
	struct rings rings = rings_map(session);

	EXPECT_EQ(3, session_members(session));
	EXPECT_TRUE(is_sampled(&rings, outer));
	EXPECT_TRUE(is_sampled(&rings, thread));
	EXPECT_FALSE(is_sampled(&rings, beside));
	EXPECT_EQ(0, session_status(session).missed_members);
}

TEST_F(domain, takes_those_born_there_and_never_hangs_up)
{
	struct worker *parent = worker_new_in(OUTER), *child;
	int session = session_open_in(OUTER, NO_FILTERS);
	struct rings rings = rings_map(session);

	child = worker_new_child(parent);
	EXPECT_TRUE(is_sampled(&rings, worker_new_thread(child)));
	EXPECT_FALSE(is_sampled(&rings, worker_new()));
	EXPECT_EQ(3, session_members(session));
	worker_kill(parent);
	EXPECT_TRUE(EVENTUALLY(session_status(session).held_members == 0));
	EXPECT_EQ(0, session_poll(session, 0));
}

TEST_F(domain, judges_a_clone_by_its_own_cgroup)
{
	struct worker *inside = worker_new_in(OUTER), *outside = worker_new();
	int session = session_open_in(OUTER, NO_FILTERS);

	EXPECT_TRUE(session_lists(session, worker_call(outside, job_clone_into, (long)INNER)));
	EXPECT_FALSE(session_lists(session, worker_call(inside, job_clone_into, (long)BESIDE)));
	EXPECT_EQ(2, session_members(session));
}

TEST_F(domain, follows_a_process_in_down_out_and_in_again)
{
	struct worker *mover = worker_new(), *thread = worker_new_thread(mover);
	int session = session_open_in(OUTER, NO_FILTERS);
	struct rings rings = rings_map(session);

	cgroup_move(OUTER, mover->pid);
	EXPECT_EQ(2, session_members(session));
	EXPECT_TRUE(is_sampled(&rings, thread));
	cgroup_move(INNER, mover->pid);
	EXPECT_EQ(2, session_members(session));
	EXPECT_EQ(2, session_status(session).joined_members);

	cgroup_move(BESIDE, mover->pid);
	EXPECT_EQ(0, session_members(session));
	rings_drain(&rings, 0);
	EXPECT_FALSE(is_sampled(&rings, thread));
	EXPECT_FALSE(is_sampled(&rings, worker_new_child(mover)));
	EXPECT_TRUE(EVENTUALLY(session_status(session).held_members == 0));

	cgroup_move(INNER, mover->pid);
	EXPECT_TRUE(is_sampled(&rings, thread));
	EXPECT_EQ(0, session_status(session).missed_members);
}

TEST_F(domain, samples_one_that_is_running_as_it_joins)
{
	struct worker *mover = worker_new();
	struct rings rings = rings_map(session_open_in(OUTER, NO_FILTERS));

	worker_start(mover, job_spin, 0);
	cgroup_move(OUTER, mover->pid);
	EXPECT_TRUE(EVENTUALLY(rings_drain(&rings, mover->tid) > 0));
}

TEST_F(domain, follows_single_threads_of_a_threaded_cgroup)
{
	struct worker *leader, *thread;
	int session;

	write_text(INNER "/cgroup.type", "threaded");
	leader = worker_new_in(OUTER);
	thread = worker_new_thread(leader);
	session = session_open_in(INNER, NO_FILTERS);
	write_number(INNER "/cgroup.threads", thread->tid);
	EXPECT_EQ(1, session_members(session));
	EXPECT_FALSE(session_lists(session, leader->pid));
	write_number(OUTER "/cgroup.threads", thread->tid);
	EXPECT_EQ(0, session_members(session));
}

TEST_F(domain, counts_one_thread_of_a_process_whose_others_are_outside)
{
	struct worker *leader, *thread;
	int session;

	write_text(INNER "/cgroup.type", "threaded");
	leader = worker_new_in(OUTER);
	thread = worker_new_thread(leader);
	write_number(INNER "/cgroup.threads", thread->tid);
	session = session_open_in(INNER, NO_FILTERS);
	session_add_probe(session, progress, 0);
	worker_call(leader, job_visit, VISITS);
	worker_call(thread, job_visit, VISITS);
	EXPECT_EQ(VISITS, session_visits(session, 0));
}

TEST_F(domain, hands_a_process_to_the_session_next_door)
{
	struct worker *mover = worker_new_in(OUTER);
	int first = session_open_in(OUTER, NO_FILTERS), next = session_open_in(BESIDE, NO_FILTERS);

	cgroup_move(BESIDE, mover->pid);
	EXPECT_EQ(0, session_members(first));
	EXPECT_EQ(1, session_members(next));
	cgroup_move(OUTER, mover->pid);
	EXPECT_EQ(1, session_members(first));
	EXPECT_EQ(0, session_members(next));
	EXPECT_EQ(0, session_status(first).missed_members + session_status(next).missed_members);
}

TEST_F(domain, follows_the_name_of_the_first_thread)
{
	struct worker *leader = worker_new(), *thread = worker_new_thread(leader);
	int session = session_open_in(MACHINE, FILTERS(NAME("wanted")));

	worker_rename(thread, "wanted");
	EXPECT_EQ(0, session_members(session));
	worker_rename(leader, "wanted");
	EXPECT_EQ(2, session_members(session));
	worker_rename(thread, "other");
	worker_new_thread(thread);
	EXPECT_EQ(3, session_members(session));
	/* A child is born with the name of the thread that forked. */
	EXPECT_FALSE(session_lists(session, worker_new_child(thread)->pid));
	worker_rename(leader, "other");
	EXPECT_EQ(0, session_members(session));
}

TEST_F(domain, probes_a_program_from_the_exec_that_brings_it_in)
{
	int session = session_open_in(MACHINE, FILTERS(NAME("wanted")));
	struct worker *leaver = worker_new();

	session_add_probe(session, progress, 0);
	run_to_exit_as(worker_new(), "wanted");
	EXPECT_EQ(VISITS, session_visits(session, 0));
	run_to_exit_as(worker_new_thread(worker_new()), "wanted");
	EXPECT_EQ(2 * VISITS, session_visits(session, 0));

	worker_rename(leaver, "wanted");
	run_to_exit_as(leaver, "other");
	EXPECT_EQ(2 * VISITS, session_visits(session, 0));
	EXPECT_TRUE(EVENTUALLY(session_status(session).held_members == 0));
}

TEST_F(domain, probes_a_process_only_while_it_is_in)
{
	struct worker *mover = worker_new();
	int session = session_open_in(OUTER, NO_FILTERS);

	session_add_probe(session, progress, 0);
	EXPECT_EQ(NOP, worker_call(mover, job_read_code, 0));
	for (int stays = 1; stays <= 2; stays++) {
		cgroup_move(OUTER, mover->pid);
		ASSERT_TRUE(EVENTUALLY(worker_call(mover, job_read_code, 0) != NOP));
		worker_call(mover, job_visit, VISITS);
		cgroup_move(TOP, mover->pid);
		worker_call(mover, job_visit, VISITS);
		EXPECT_EQ(stays * VISITS, session_visits(session, 0));
		EXPECT_TRUE(EVENTUALLY(worker_call(mover, job_read_code, 0) == NOP));
	}
}

TEST_F(domain, the_machine_is_all_but_kernel_threads_and_the_opener)
{
	struct worker *present = worker_new_in(INNER);
	int session = session_open_in(MACHINE, NO_FILTERS);
	struct rings rings = rings_map(session);

	EXPECT_TRUE(is_sampled(&rings, present));
	EXPECT_TRUE(is_sampled(&rings, worker_new()));
	EXPECT_TRUE(session_lists(session, getppid()));
	EXPECT_FALSE(session_lists(session, KTHREADD));
	cgroup_move(OUTER, getpid());
	prctl(PR_SET_NAME, "renamed");
	EXPECT_FALSE(session_lists(session, getpid()));
}

static long job_watch_the_machine_from_a_namespace(long unused)
{
	struct worker *present = worker_new(), *born;
	int session = session_open_in(MACHINE, NO_FILTERS);

	(void)unused;
	born = worker_new();
	REQUIRE(session_lists(session, present->pid) && session_lists(session, born->pid));
	return session;
}

static long job_count_joined(long session)
{
	return session_status(session).joined_members;
}

TEST_F(domain, ends_at_the_openers_pid_namespace)
{
	struct worker *unseen = worker_new(), *opener;
	long session;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	opener = worker_new();
	session = worker_call(opener, job_watch_the_machine_from_a_namespace, 0);
	worker_new_child(unseen);
	cgroup_move(OUTER, unseen->pid);
	EXPECT_EQ(2, worker_call(opener, job_count_joined, session));
	worker_start(opener, job_exit_thread, 0);
	wait(NULL);
}

/* A member on CPU 0 that holds back all the others in OUTER, from now on. */
static struct worker *hold_back(int session)
{
	struct worker *hot = worker_new_in(OUTER);

	worker_pin(hot, 0);
	session_begin_unpaced(session, 100);
	worker_start(hot, job_spin, 100);
	return hot;
}

static struct worker *new_spinner(void)
{
	struct worker *spinner = worker_new_in(OUTER);

	worker_pin(spinner, 1);
	worker_start(spinner, job_spin, 0);
	return spinner;
}

TEST_F(domain, a_paused_thread_runs_free_once_it_is_moved_out)
{
	struct worker *paused = new_spinner();
	struct worker *hot = hold_back(session_open_in(OUTER, NO_FILTERS));

	ASSERT_TRUE(worker_is_held(paused, hot));
	cgroup_move(TOP, paused->pid);
	EXPECT_TRUE(worker_runs_free(paused, hot));
	cgroup_move(OUTER, paused->pid);
	EXPECT_TRUE(worker_is_held(paused, hot));
}

static struct rings trace_pauses(int session)
{
	uint32_t flags = 0;

	REQUIRE(try_ioctl(session, COZ_IOC_TRACE, &flags) == 0);
	return rings_map_events(session);
}

/* The session's own count won't do: the thread in the selected code can owe a little too. */
static long pauses_of(const struct rings *events, pid_t tid)
{
	struct coz_event event;
	long count = 0;

	nap(20 * MS * kernel_slowness());
	while (rings_next_event(events, &event))
		count += event.kind == COZ_EVENT_PAUSE && (pid_t)event.tid == tid;
	return count;
}

TEST_F(domain, a_real_time_thread_is_never_paused)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct worker *urgent = new_spinner();
	int session = session_open_in(OUTER, NO_FILTERS);
	struct rings events = trace_pauses(session);
	struct worker *hot = hold_back(session);
	long rounds;

	ASSERT_TRUE(worker_is_held(urgent, hot));
	/* Left on the real-time spinner's CPU, the test itself would starve. */
	pin_self(0);
	ASSERT_EQ(0, sched_setscheduler(urgent->tid, SCHED_FIFO, &priority));
	/* Under sanitizers, samples alone can take nearly all of a CPU. */
	if (kernel_slowness() == 1)
		EXPECT_TRUE(worker_runs_free(urgent, hot));
	session_end(session);
	EXPECT_GT(pauses_of(&events, urgent->tid), 0);

	session_begin_unpaced(session, 100);
	rounds = hot->rounds;
	ASSERT_TRUE(EVENTUALLY(hot->rounds > rounds + 100));
	EXPECT_GT(session_end(session).tally.selected_samples, 0);
	EXPECT_EQ(0, pauses_of(&events, urgent->tid));
	worker_kill(urgent);
}

/* Reaping orphans is the one job that init can be given. */
static bool init_reaps_an_orphan(void)
{
	struct worker *parent = worker_new(), *orphan = worker_new_child(parent);

	worker_kill(parent);
	return EVENTUALLY(kill(orphan->pid, 0) != 0);
}

TEST_F(domain, init_is_never_paused)
{
	int session = session_open_in(OUTER, NO_FILTERS);
	struct rings events = trace_pauses(session);

	hold_back(session);
	cgroup_move(OUTER, INIT);
	EXPECT_TRUE(session_lists(session, INIT));
	for (int i = 0; i < 10; i++)
		EXPECT_TRUE(init_reaps_an_orphan());
	cgroup_move(TOP, INIT);
	session_end(session);
	EXPECT_EQ(0, pauses_of(&events, INIT));
}

/* Runs up a debt in the kernel, and sleeps there before it can pay. */
static long job_block_in_debt(long unused)
{
	int zeros = open("/dev/zero", O_RDONLY), ends[2];

	(void)unused;
	REQUIRE(pipe(ends) == 0);
	/* A fault on each page makes it long; the write to a full pipe then never ends. */
	REQUIRE(fcntl(ends[1], F_SETPIPE_SZ, 16 << 20) > 0);
	return write(ends[1], mmap(NULL, 32 << 20, PROT_READ, MAP_PRIVATE, zeros, 0), 32 << 20);
}

TEST_F(domain, one_that_left_with_a_pause_queued_lets_the_module_go)
{
	struct worker *debtor = worker_new_in(OUTER), *hot;
	int session = session_open_in(OUTER, NO_FILTERS);

	worker_pin(debtor, 1);
	hot = hold_back(session);
	worker_start(debtor, job_block_in_debt, 0);
	ASSERT_TRUE(EVENTUALLY(hot->rounds > 200));
	cgroup_move(TOP, debtor->pid);
	close(session);
	ASSERT_EQ(0, try_unload());

	/* Work left queued on it would now call into freed code. */
	worker_kill(debtor);
}

TEST_HARNESS_MAIN
