// SPDX-License-Identifier: GPL-2.0
/* The samples of the critical path: what each wait was for, and the links between them. */
#include <kselftest_harness.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "code.h"
#include "domains.h"
#include "paths.h"
#include "session.h"
#include "support.h"
#include "uring.h"

#define WAIT_NS		(60 * MS)
#define TOLERANCE	15
/* What starting and ending a job may add to any kind of wait. */
#define STRAY_NS	(5 * MS)

#define WAITED(wait)	path_waited(&self->path, self->member, wait)

static int listener, connection;	/* each process has its own */

static socklen_t address_of(int family, struct sockaddr_storage *address)
{
	const struct sockaddr_un local = { .sun_family = AF_UNIX, .sun_path = "\0coz-path-test" };
	const struct sockaddr_in inet = {
		.sin_family = AF_INET,
		.sin_port = htons(7016),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t size = family == AF_UNIX ? sizeof(local) : sizeof(inet);

	memcpy(address, family == AF_UNIX ? (const void *)&local : &inet, size);
	return size;
}

static long job_listen(long family)
{
	struct sockaddr_storage address;
	socklen_t size = address_of(family, &address);

	listener = socket(family, SOCK_STREAM, 0);
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	REQUIRE(!bind(listener, (struct sockaddr *)&address, size) && !listen(listener, 1));
	return 0;
}

static long job_connect(long family)
{
	struct sockaddr_storage address;
	socklen_t size = address_of(family, &address);

	connection = socket(family, SOCK_STREAM, 0);
	REQUIRE(!connect(connection, (struct sockaddr *)&address, size));
	return 0;
}

static long job_accept(long unused)
{
	(void)unused;
	connection = accept(listener, NULL, NULL);
	REQUIRE(connection >= 0 && !close(listener));
	return 0;
}

static long job_send(long unused)
{
	(void)unused;
	return write(connection, "", 1);
}

static long job_receive(long count)
{
	char bytes[2];

	return recv(connection, bytes, count, MSG_WAITALL);
}

static long job_ask(long unused)
{
	return job_send(unused) + job_receive(1);
}

static long job_poll(long ns)
{
	struct pollfd watch = { .fd = connection, .events = POLLIN };

	return poll(&watch, 1, ns / MS) ? job_receive(1) : 0;
}

/* Unlike the others, this timeout is in jiffies. */
static long job_receive_in_vain(long ns)
{
	struct timeval timeout = { .tv_usec = ns / 1000 };

	REQUIRE(!setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)));
	return job_receive(1);
}

static int word;

/* Each makes the system call itself, and so is the innermost frame. */
asm(".pushsection .text\n"
	"waiter: mov $202, %eax; xor %r10d, %r10d; syscall; ret\n"
	"releaser: mov $202, %eax; syscall; ret\n"
	"releaser_end:\n"
	".popsection");

static long job_wait(long unused)
{
	(void)unused;
	return ((long (*)(int *, int, int))LABEL(waiter))(&word, FUTEX_WAIT_PRIVATE, 0);
}

static long job_release(long after_ns)
{
	burn_hot(after_ns);
	return ((long (*)(int *, int, int))LABEL(releaser))(&word, FUTEX_WAKE_PRIVATE, 1);
}

static long job_mixture(long rounds)
{
	while (rounds--) {
		burn_hot(2 * MS);
		nap(2 * MS);
		progress();
	}
	return 0;
}

FIXTURE(followed) {
	struct worker *member;
	struct path path;
};

#define followed_t FIXTURE_DATA(followed)

FIXTURE_SETUP(followed)
{
	self->member = worker_new();
	worker_pin(self->member, 1);
	self->path = path_follow(session_open_on(self->member));
}

FIXTURE_TEARDOWN(followed)
{
	worker_kill(self->member);
	path_close(&self->path);
}

/* Starts a job, and forgets all before it, such as the member's wait for that job. */
static void start(followed_t *self, long (*job)(long), long argument)
{
	worker_start(self->member, job, argument);
	nap(STRAY_NS);
	path_read(&self->path);
}

static void finish(followed_t *self)
{
	worker_wait(self->member);
	path_read(&self->path);
}

static void expect_only(struct __test_metadata *_metadata, followed_t *self, enum coz_wait wait)
{
	EXPECT_NEAR(WAIT_NS, WAITED(wait), TOLERANCE);
	for (enum coz_wait other = COZ_WAIT_NONE; other < COZ_NR_WAITS; other++) {
		EXPECT_LT(other == wait ? 0 : WAITED(other), STRAY_NS)
			TH_LOG("the wait is of kind %d", other);
	}
}

static void connect_to_member(followed_t *self, int family)
{
	worker_call(self->member, job_listen, family);
	job_connect(family);
	worker_call(self->member, job_accept, 0);
}

static void connect_member(followed_t *self, int family)
{
	job_listen(family);
	worker_call(self->member, job_connect, family);
	job_accept(0);
}

TEST_F(followed, a_sleep_waits_for_a_timer)
{
	const struct step *stack;

	start(self, job_nap, WAIT_NS);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_TIMER);
	ASSERT_NE(NULL, path_longest(&self->path, self->member, COZ_WAIT_TIMER));
	stack = path_find(&self->path,
			  path_longest(&self->path, self->member, COZ_WAIT_TIMER)->link.stack);
	ASSERT_NE(NULL, stack);
	EXPECT_EQ(SYS_clock_nanosleep, stack->syscall);
}

TEST_F(followed, so_do_a_clients_timeouts)
{
	connect_member(self, AF_INET);
	start(self, job_poll, WAIT_NS);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_TIMER);
	start(self, job_receive_in_vain, WAIT_NS);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_TIMER);
}

/* Reading the request wakes the client of a Unix socket, though there is no reply yet. */
static void expect_client(struct __test_metadata *_metadata, followed_t *self, int family)
{
	connect_member(self, family);
	start(self, job_ask, 0);
	nap(WAIT_NS / 2 - STRAY_NS);
	job_receive(1);
	nap(WAIT_NS / 2);
	job_send(0);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_NETWORK);
}

TEST_F(followed, a_tcp_client_waits_for_the_network)
{
	expect_client(_metadata, self, AF_INET);
}

TEST_F(followed, a_unix_client_waits_for_the_network)
{
	expect_client(_metadata, self, AF_UNIX);
}

static void expect_server(struct __test_metadata *_metadata, followed_t *self, int family)
{
	connect_to_member(self, family);
	start(self, job_poll, PATIENCE);
	nap(WAIT_NS - STRAY_NS);
	job_send(0);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_IDLE);
	start(self, job_poll, WAIT_NS);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_IDLE);
}

TEST_F(followed, a_tcp_server_is_idle_even_in_its_timeouts)
{
	expect_server(_metadata, self, AF_INET);
}

TEST_F(followed, a_unix_server_is_idle_even_in_its_timeouts)
{
	expect_server(_metadata, self, AF_UNIX);
}

static long job_receive_by_uring(long unused)
{
	static struct uring uring;
	char byte;

	(void)unused;
	if (!uring.rings)
		uring_open(&uring);
	return uring_call(&uring, (struct io_uring_sqe){
		.opcode = IORING_OP_RECV, .fd = connection, .addr = (uintptr_t)&byte, .len = 1,
	});
}

TEST_F(followed, a_server_is_idle_in_io_uring_too)
{
	connect_to_member(self, AF_INET);
	job_send(0);
	worker_call(self->member, job_receive_by_uring, 0);
	start(self, job_receive_by_uring, 0);
	nap(WAIT_NS - STRAY_NS);
	job_send(0);
	finish(self);
	expect_only(_metadata, self, COZ_WAIT_IDLE);
}

static long job_fill_socket(long unused)
{
	static char block[1 << 12];

	(void)unused;
	while (send(connection, block, sizeof(block), MSG_DONTWAIT) > 0)
		;
	return 0;
}

TEST_F(followed, a_frozen_thread_is_idle_whatever_its_call)
{
	cgroups_create();
	cgroup_move(OUTER, self->member->pid);
	connect_member(self, AF_UNIX);
	worker_call(self->member, job_fill_socket, 0);
	start(self, job_send, 0);
	write_text(OUTER "/cgroup.freeze", "1");
	nap(STRAY_NS);
	path_read(&self->path);
	nap(WAIT_NS - STRAY_NS);
	write_text(OUTER "/cgroup.freeze", "0");
	nap(STRAY_NS);
	path_read(&self->path);
	cgroup_move(TOP, self->member->pid);
	cgroups_remove();
	expect_only(_metadata, self, COZ_WAIT_IDLE);
}

static bool is_stack_in(followed_t *self, uint64_t id, const struct worker *worker,
			const char *start, const char *end)
{
	uint32_t object = session_add_program(self->path.session);
	const struct step *stack = path_find(&self->path, id);

	return stack && stack->link.type == COZ_TYPE_STACK && stack->tid == worker->tid &&
	       stack->syscall == SYS_futex && stack->frame >= code_place(object, start) &&
	       stack->frame < code_place(object, end);
}

TEST_F(followed, a_wait_for_a_member_has_both_stacks_and_follows_the_waker)
{
	struct worker *waker = worker_new_thread(self->member);
	const struct step *wait, *parent;

	worker_pin(waker, 0);
	start(self, job_wait, 0);
	ASSERT_EQ(1, worker_call(waker, job_release, WAIT_NS));
	finish(self);
	wait = path_longest(&self->path, self->member, COZ_WAIT_MEMBER);
	ASSERT_NE(NULL, wait);
	EXPECT_GE(WAITED(COZ_WAIT_MEMBER), WAIT_NS * 9 / 10);
	EXPECT_TRUE(is_stack_in(self, wait->link.stack, self->member, LABEL(waiter),
				LABEL(releaser)));
	EXPECT_TRUE(is_stack_in(self, wait->link.release, waker, LABEL(releaser),
				LABEL(releaser_end)));
	parent = path_find(&self->path, wait->link.parent);
	ASSERT_NE(NULL, parent);
	EXPECT_EQ(waker->tid, parent->tid);
}

TEST_F(followed, no_wait_reaches_back_into_a_rest)
{
	struct worker *waker = worker_new_thread(self->member);
	struct coz_rest rest = {}, wake = { .after_ns = COZ_MAX_DEADLINE_NS };
	const struct step *wait;
	uint64_t woke;

	worker_pin(waker, 0);
	start(self, job_wait, 0);
	worker_start(waker, job_release, 2 * WAIT_NS);
	nap(STRAY_NS);
	ASSERT_EQ(0, try_ioctl(self->path.session, COZ_IOC_REST, &rest));
	nap(WAIT_NS / 2);
	woke = now();
	ASSERT_EQ(0, try_ioctl(self->path.session, COZ_IOC_REST, &wake));
	finish(self);
	wait = path_longest(&self->path, self->member, COZ_WAIT_MEMBER);
	ASSERT_NE(NULL, wait);
	EXPECT_GE(wait->link.began, woke);
}

TEST_F(followed, a_thread_behind_an_outsider_waits_for_the_cpu)
{
	struct worker *outsider = worker_new();

	worker_pin(outsider, 1);
	worker_start(outsider, job_spin, 0);
	worker_call(self->member, job_burn_hot, 3 * WAIT_NS);
	path_read(&self->path);
	EXPECT_NEAR(3 * WAIT_NS, WAITED(COZ_WAIT_CPU), 2 * TOLERANCE);
	EXPECT_EQ(0, WAITED(COZ_WAIT_THROTTLED));
}

static void expect_linked(struct __test_metadata *_metadata, const struct path *path,
			  const struct step *step)
{
	const struct coz_link *link = &step->link;
	const struct step *stack = path_find(path, link->stack);

	EXPECT_EQ(step, path_find(path, link->id));
	EXPECT_GT(link->id, link->parent);
	EXPECT_GT(link->id, link->cause);
	EXPECT_LE(link->began, step->time);
	EXPECT_TRUE(!link->parent || path_find(path, link->parent));
	EXPECT_TRUE(!link->release || path_find(path, link->release));
	EXPECT_TRUE(!link->stack ||
		    (stack && stack->link.type == COZ_TYPE_STACK && stack->tid == step->tid));
	EXPECT_TRUE(link->type != COZ_TYPE_STACK || !step->weight_ns);
	/* A wait gets its id only once the thread has a CPU. */
	EXPECT_LT(llabs((int64_t)(COZ_ID_TIME(link->id) - step->time)),
		  link->type == COZ_TYPE_CPU ? MS : WAIT_NS);
}

TEST_F(followed, links_are_whole_and_lead_back_in_time)
{
	struct worker *sibling = worker_new_thread(self->member);
	long counts[COZ_TYPE_REQUEST + 1] = {}, visits = 0;

	session_add_probe(self->path.session, progress, 3);
	worker_start(sibling, job_mixture, 20);
	worker_call(self->member, job_mixture, 20);
	worker_wait(sibling);
	nap(STRAY_NS);
	path_read(&self->path);
	for (size_t i = 0; i < self->path.count; i++) {
		const struct step *step = &self->path.steps[i];

		expect_linked(_metadata, &self->path, step);
		ASSERT_LE(step->link.type, COZ_TYPE_REQUEST);
		counts[step->link.type]++;
		visits += step->link.point == 3 ? step->link.visits : 0;
	}
	EXPECT_GE(counts[COZ_TYPE_CPU], 60);
	EXPECT_GE(counts[COZ_TYPE_WAIT], 20);
	EXPECT_GE(counts[COZ_TYPE_STACK], 20);
	EXPECT_NEAR(40, visits, 10);
}

TEST(only_cpu_samples_come_unless_the_path_is_asked_for)
{
	struct worker *member = worker_new();
	int session = session_open_on(member);
	struct rings rings = rings_map(session);
	union sample sample;
	uint32_t flags = 0;
	long count = 0;

	ASSERT_EQ(0, try_ioctl(session, COZ_IOC_READY, &flags));
	/* Only the first call counts. */
	session_follow_path(session);
	session_add_probe(session, progress, 0);
	session_begin_unpaced(session, 50);
	worker_call(member, job_mixture, 10);
	for (; rings_next(&rings, &sample); count++)
		ASSERT_EQ(COZ_TYPE_CPU, sample.fields.link.type);
	EXPECT_GE(count, 10);
}

/* The member wakes for one of its two bytes, and sleeps again before it can walk its stack. */
static void leave_stack_unwalked(followed_t *self)
{
	const struct step *wait;

	connect_member(self, AF_UNIX);
	start(self, job_receive, 2);
	job_send(0);
	nap(WAIT_NS);
	path_read(&self->path);
	wait = path_longest(&self->path, self->member, COZ_WAIT_NETWORK);
	REQUIRE(wait && wait->link.stack && !path_find(&self->path, wait->link.stack));
}

static void expect_to_outlive_module(struct __test_metadata *_metadata, followed_t *self)
{
	path_close(&self->path);
	ASSERT_EQ(0, try_unload());
	job_send(0);
	worker_wait(self->member);
	EXPECT_EQ(2, self->member->result);
	ASSERT_EQ(0, try_load());
}

TEST_F_TIMEOUT(followed, a_sleeper_with_a_stack_to_walk_outlives_the_module, 120)
{
	leave_stack_unwalked(self);
	expect_to_outlive_module(_metadata, self);
}

TEST_F_TIMEOUT(followed, so_does_one_that_has_left_its_domain, 120)
{
	path_close(&self->path);
	cgroups_create();
	cgroup_move(OUTER, self->member->pid);
	self->path = path_follow(session_open_in(OUTER, NO_FILTERS));
	leave_stack_unwalked(self);
	cgroup_move(TOP, self->member->pid);
	cgroups_remove();
	expect_to_outlive_module(_metadata, self);
}

TEST_HARNESS_MAIN
