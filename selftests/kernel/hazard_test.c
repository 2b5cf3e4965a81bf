// SPDX-License-Identifier: GPL-2.0
/* Members that do unusual things while an experiment pauses them, and a machine that changes. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

#include "chance.h"
#include "code.h"
#include "session.h"
#include "support.h"
#include "uring.h"

#define NOBODY		65534
#define REPEATS		3
#define SECOND_CPU	"/sys/devices/system/cpu/cpu1/online"

/* Runs the function @work in a new process, and gives its wait status. */
static long job_run_in_child(long work)
{
	pid_t child = fork();
	int status;

	if (!child) {
		((void (*)(void))work)();
		_exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child);
	return status;
}

static void *spin(void *unused)
{
	(void)unused;
	for (;;) {
		burn_cold(MS);
		progress();
	}
	return NULL;
}

static void exit_amid_threads(void)
{
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		REQUIRE(pthread_create(&thread, NULL, spin, NULL) == 0);
	burn_cold(3 * MS);
}

static void *exec_true(void *unused)
{
	(void)unused;
	burn_cold(3 * MS);
	REQUIRE(execlp("true", "true", NULL) == 0);
	return NULL;
}

static void exec_from_second_thread(void)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, exec_true, NULL) == 0);
	spin(NULL);
}

/* The program succeeds only if it runs as root. */
static void exec_setuid(void)
{
	REQUIRE(setuid(NOBODY) == 0 && access("secret", R_OK) != 0);
	REQUIRE(execl("./test", "test", "-r", "secret", NULL) == 0);
}

/* Both the kernel's workers and its polling thread are threads of the member. */
static void use_io_uring(void)
{
	static char block[1 << 16];
	struct __kernel_timespec wait = { .tv_nsec = 3 * MS };
	struct io_uring_sqe timeout = {
		.opcode = IORING_OP_TIMEOUT, .addr = (uintptr_t)&wait, .len = 1,
	};
	struct io_uring_sqe read = {
		.opcode = IORING_OP_READ, .flags = IOSQE_ASYNC, .fd = open("/dev/zero", O_RDONLY),
		.addr = (uintptr_t)block, .len = sizeof(block),
	};

	for (int polled = 0; polled < 2; polled++) {
		struct uring uring = { .layout = { .flags = polled ? IORING_SETUP_SQPOLL : 0,
						   .sq_thread_idle = 2 } };

		uring_open(&uring);
		for (int i = 0; i < 3; i++) {
			burn_cold(MS);
			REQUIRE(uring_call(&uring, timeout) == -ETIME);
			REQUIRE(uring_call(&uring, read) == sizeof(block));
		}
	}
}

static void turn_real_time_and_back(void)
{
	for (int i = 0; i < 4; i++) {
		struct sched_param priority = { .sched_priority = i % 2 };

		REQUIRE(sched_setscheduler(0, i % 2 ? SCHED_FIFO : SCHED_OTHER, &priority) == 0);
		burn_cold(2 * MS);
	}
}

/* These fail with EINTR, or return short, at the least hint of a signal. */
static void make_touchy_calls(void)
{
	static char block[1 << 21];
	struct timespec wait = { .tv_nsec = 2 * MS };
	int epoll = epoll_create1(0), zero = open("/dev/zero", O_RDONLY);
	struct epoll_event event;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	for (int i = 0; i < 3; i++) {
		burn_cold(MS);
		REQUIRE(epoll_wait(epoll, &event, 1, 2) == 0);
		REQUIRE(read(zero, block, sizeof(block)) == sizeof(block));
		REQUIRE(sigtimedwait(&all, NULL, &wait) < 0 && errno == EAGAIN);
		REQUIRE(nanosleep(&wait, NULL) == 0 && poll(NULL, 0, 2) == 0);
	}
}

/* A tracer sees every signal, so it would see one of ours. */
static void step_a_tracee(void)
{
	pid_t tracee = fork();
	int status;

	if (!tracee) {
		REQUIRE(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
		for (int i = 0; i < 3; i++) {
			raise(SIGUSR1);
			burn_cold(MS);
			stepped_progress();
		}
		_exit(0);
	}
	for (int i = 0; i < 3; i++) {
		REQUIRE(waitpid(tracee, &status, 0) == tracee && WSTOPSIG(status) == SIGUSR1);
		REQUIRE(ptrace(PTRACE_SINGLESTEP, tracee, NULL, NULL) == 0);
		REQUIRE(waitpid(tracee, &status, 0) == tracee && WSTOPSIG(status) == SIGTRAP);
		REQUIRE(ptrace(PTRACE_CONT, tracee, NULL, NULL) == 0);
	}
	REQUIRE(waitpid(tracee, &status, 0) == tracee && status == 0);
}

FIXTURE(paused) {
	int session;
	struct worker *hot;
	struct worker *member;
};

FIXTURE_SETUP(paused)
{
	self->hot = worker_new();
	self->member = worker_new_child(self->hot);
	worker_pin(self->hot, 0);
	worker_pin(self->member, 1);
	self->session = session_open_on(self->hot);
	session_follow_path(self->session);
	session_add_probe(self->session, progress, 0);
	session_add_probe(self->session, stepped_progress, 1);
	chance_start(0);
	session_begin_unpaced(self->session, (kernel_slowness() > 1 ? 35 : 65) + chance_below(16));
	worker_start(self->hot, job_spin, 100);
}

FIXTURE_TEARDOWN_PARENT(paused)
{
	write_text(SECOND_CPU, "1");
}

static void expect_unharmed(struct __test_metadata *_metadata, FIXTURE_DATA(paused) * self,
			    void (*work)(void))
{
	/* A busy host may hold back the CPU whose samples cause the pauses. */
	int64_t give_up_at = now() + (clock_is_counted() ? 0 : PATIENCE);
	int left = kernel_slowness() > 1 ? 1 : REPEATS;

	while (left-- > 0 || (!session_status(self->session).tally.pauses && now() < give_up_at))
		EXPECT_EQ(0, worker_call(self->member, job_run_in_child, (long)work));
	EXPECT_GT(session_status(self->session).tally.pauses, 0);
	EXPECT_TRUE(EVENTUALLY(session_status(self->session).held_members == 2));
	EXPECT_EQ(0, session_status(self->session).missed_members);
}

TEST_F(paused, a_process_exits_amid_its_threads)
{
	expect_unharmed(_metadata, self, exit_amid_threads);
}

TEST_F_TIMEOUT(paused, a_second_thread_execs, 120)
{
	expect_unharmed(_metadata, self, exec_from_second_thread);
}

TEST_F_TIMEOUT(paused, a_setuid_program_gets_its_privilege, 120)
{
	ASSERT_EQ(0, system("install -m 4755 /usr/bin/test . && install -m 600 /dev/null secret"));
	expect_unharmed(_metadata, self, exec_setuid);
}

TEST_F(paused, io_uring_completes_every_request)
{
	expect_unharmed(_metadata, self, use_io_uring);
}

TEST_F(paused, a_thread_turns_real_time_and_back)
{
	expect_unharmed(_metadata, self, turn_real_time_and_back);
}

TEST_F(paused, no_call_is_interrupted_or_cut_short)
{
	expect_unharmed(_metadata, self, make_touchy_calls);
}

TEST_F(paused, a_tracer_sees_only_its_own_signals)
{
	expect_unharmed(_metadata, self, step_a_tracee);
}

static void drain(int fd)
{
	char bytes[64];

	while (read(fd, bytes, sizeof(bytes)) > 0)
		;
}

static int sockets[2], changing;
static atomic_bool is_done;

static void *swap_sockets(void *unused)
{
	while (!is_done) {
		int other[2];

		REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, other) == 0);
		REQUIRE(dup2(other[0], changing) >= 0 && !close(other[0]) && !close(other[1]));
		REQUIRE(dup2(sockets[0], changing) >= 0);
		sched_yield();
	}
	return unused;
}

/* The module looks at the socket that a waker's call is on. */
TEST_F_TIMEOUT(paused, an_outsider_wakes_a_member_through_a_descriptor_that_changes, 120)
{
	pthread_t swapper;
	pid_t reader;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	changing = dup(sockets[0]);
	reader = fork();
	if (!reader) {
		close(self->session);
		drain(sockets[1]);
		_exit(0);
	}
	ASSERT_EQ(0, try_add_target(self->session, reader));
	ASSERT_EQ(0, pthread_create(&swapper, NULL, swap_sockets, NULL));
	for (int sent = 0; sent < 100; nap(MS / 10))
		sent += send(changing, "", 1, MSG_NOSIGNAL) == 1;
	is_done = true;
	pthread_join(swapper, NULL);
	ASSERT_EQ(0, shutdown(sockets[0], SHUT_WR));
	EXPECT_EQ(reader, waitpid(reader, NULL, 0));
}

static bool hot_code_is_sampled(int session)
{
	uint64_t before = session_status(session).tally.selected_samples;

	return EVENTUALLY(session_status(session).tally.selected_samples > before + 20);
}

TEST_F_TIMEOUT(paused, a_cpu_goes_offline_and_is_sampled_again_once_online, 120)
{
	worker_start(self->member, job_spin_and_visit, 0);
	for (int i = 0; i < 3; i++) {
		nap(chance_below(20 * MS));
		write_text(SECOND_CPU, "0");
		ASSERT_TRUE(hot_code_is_sampled(self->session));
		write_text(SECOND_CPU, "1");
		worker_pin(self->hot, 1);
		worker_pin(self->member, 0);
		ASSERT_TRUE(hot_code_is_sampled(self->session));
	}
	session_end(self->session);
	session_begin_unpaced(self->session, 100);
	if (clock_is_counted())
		EXPECT_TRUE(worker_is_held(self->member, self->hot));
	EXPECT_TRUE(EVENTUALLY(session_status(self->session).tally.pauses > 0));
}

/* The kernel moves the CPU's timer for steps to another, from which it has to be taken back. */
TEST_F_TIMEOUT(paused, a_cpu_goes_offline_in_lockstep_and_steps_again_once_online, 120)
{
	uint64_t pauses;

	session_end(self->session);
	session_begin_in_lockstep(self->session, 50);
	worker_start(self->member, job_spin, 0);
	ASSERT_TRUE(EVENTUALLY(self->member->rounds > 5));
	write_text(SECOND_CPU, "0");
	ASSERT_TRUE(hot_code_is_sampled(self->session));
	write_text(SECOND_CPU, "1");

	/* Nothing but a step pauses a member that is alone and selected. */
	worker_kill(self->member);
	worker_pin(self->hot, 1);
	ASSERT_TRUE(hot_code_is_sampled(self->session));
	pauses = session_status(self->session).tally.pauses;
	EXPECT_TRUE(EVENTUALLY(session_status(self->session).tally.pauses > pauses + 20));
}

TEST_F(paused, a_session_begins_and_ends_while_a_cpu_is_offline)
{
	write_text(SECOND_CPU, "0");
	close(self->session);
	self->session = session_open_on(self->hot);
	write_text(SECOND_CPU, "1");
	worker_pin(self->hot, 1);
	EXPECT_TRUE(EVENTUALLY(session_status(self->session).tally.samples > 100));
}

TEST_HARNESS_MAIN
