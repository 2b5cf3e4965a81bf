// SPDX-License-Identifier: GPL-2.0
/* A sample's context, from its process to its kernel frames, and the selectors that tell by it. */
#include <errno.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "code.h"
#include "rings.h"
#include "session.h"
#include "support.h"

#define JOB_NS		(60 * MS)
#define NET_RX		3
#define STEERING	"/sys/class/net/lo/queues/rx-0/rps_cpus"
#define LONG_NAME	"a-name-that-is-cut-short"

#define SET(field, range) .field = (uintptr_t)&(range), .nr_##field = 1

/* Calls with frame pointers: outer() calls inner(), which calls its argument. */
asm(".pushsection .text\n"
	"outer: push %rbp; mov %rsp, %rbp; call inner; pop %rbp; ret\n"
	"inner: push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret\n"
	"leaf: push %rbp; mov %rsp, %rbp; mov $100000, %ecx; 1: dec %ecx; jnz 1b; pop %rbp; ret\n"
	"reader: push %rbp; mov %rsp, %rbp; mov zero_fd(%rip), %edi; lea zeros(%rip), %rsi\n"
	"mov $1 << 20, %edx; xor %eax, %eax; syscall; pop %rbp; ret\n"
	"reader_end:\n"
	".popsection");

char zeros[1 << 20];
int zero_fd;

static long repeat(const char *caller, long callee)
{
	zero_fd = open("/dev/zero", O_RDONLY);
	for (int64_t end = now() + JOB_NS; now() < end;)
		((void (*)(long))caller)(callee);
	return close(zero_fd);
}

static long job_outer(long callee)
{
	return repeat(LABEL(outer), callee);
}

static long job_inner(long callee)
{
	return repeat(LABEL(inner), callee);
}

static long job_rename(long name)
{
	return prctl(PR_SET_NAME, name);
}

/* To a socket of its own, which nobody reads. */
static long job_send(long ns)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(address);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	REQUIRE(!bind(fd, &address, size) && !getsockname(fd, &address, &size) &&
		!connect(fd, &address, size));
	for (int64_t end = now() + ns; now() < end;)
		REQUIRE(write(fd, "", 1) == 1);
	return close(fd);
}

FIXTURE(context) {
	struct worker *process;
	struct worker *worker;
	struct rings rings;
	uint32_t object;
	int session;
};

#define context_t FIXTURE_DATA(context)

FIXTURE_SETUP(context)
{
	self->process = worker_new();
	self->worker = worker_new_thread(self->process);
	worker_pin(self->worker, 1);
	self->session = session_open_on(self->worker);
	self->rings = rings_map(self->session);
	self->object = session_add_program(self->session);
}

FIXTURE_TEARDOWN(context)
{
	write_text(STEERING, "0");
	close(self->session);
}

static bool is_named(int session, uint64_t place, const char *name)
{
	struct coz_kernel_symbol symbol = { .place = place };

	return !try_ioctl(session, COZ_IOC_KERNEL_SYMBOL, &symbol) &&
	       strcspn(symbol.name, ".") == strlen(name) &&
	       !strncmp(symbol.name, name, strlen(name));
}

/* The place of the sample's kernel frame in the function @name, or 0. */
static uint64_t frame_in(int session, const union sample *sample, const char *name)
{
	for (unsigned int i = 0; i < sample->fields.nr_kernel_frames; i++) {
		REQUIRE(COZ_PLACE_OBJECT(sample->fields.frames[i]) == COZ_OBJECT_KERNEL);
		if (is_named(session, sample->fields.frames[i], name))
			return sample->fields.frames[i];
	}
	return 0;
}

/* A call that a sample in the rings shows the function @name to make. */
static struct coz_range call_in(context_t *self, const char *name)
{
	union sample sample;
	uint64_t place = 0;

	while (!place || place == sample.fields.frames[0]) {
		REQUIRE(rings_next(&self->rings, &sample));
		place = frame_in(self->session, &sample, name);
	}
	return (struct coz_range){ place, place + 1 };
}

static struct coz_range between(context_t *self, const char *start, const char *end)
{
	return (struct coz_range){ code_place(self->object, start), code_place(self->object, end) };
}

static int try_select(int session, struct coz_selector selector)
{
	struct coz_experiment experiment = {
		.selector = selector,
		.deadline_ns = COZ_MAX_DEADLINE_NS,
		.window_point = COZ_NO_WINDOW_POINT,
	};

	return try_ioctl(session, COZ_IOC_BEGIN, &experiment);
}

static long percent_selected(context_t *self, long (*job)(long), long argument,
			     struct coz_selector selector)
{
	struct coz_tally tally;

	REQUIRE(!try_select(self->session, selector));
	worker_call(self->worker, job, argument);
	tally = session_end(self->session).tally;
	REQUIRE(tally.samples > 30);
	return 100 * tally.selected_samples / tally.samples;
}

#define BETWEEN(start, end) between(self, LABEL(start), LABEL(end))
#define SELECTED(job, callee, ...) \
	percent_selected(self, job, (long)LABEL(callee), (struct coz_selector){ __VA_ARGS__ })
#define TRY_SELECT(...) try_select(self->session, (struct coz_selector){ __VA_ARGS__ })

/* A stray sample may be in a softirq, or in the worker's wait for its job. */
#define ALL	85
#define NONE	10

TEST_F(context, a_system_call_has_its_number_and_its_kernel_frames)
{
	struct coz_range caller = BETWEEN(reader, reader_end);
	long count = 0, right = 0;
	union sample sample;

	worker_call(self->worker, job_outer, (long)LABEL(reader));
	for (; rings_next(&self->rings, &sample); count++) {
		uint64_t entry = frame_in(self->session, &sample, "do_syscall_64");
		uint64_t call = frame_in(self->session, &sample, "vfs_read");

		ASSERT_EQ(0, frame_in(self->session, &sample, "hrtimer_interrupt"));
		right += call && entry && sample.fields.syscall == SYS_read &&
			 !is_named(self->session, sample.fields.frames[0], "do_syscall_64") &&
			 user_frame(&sample) >= caller.start && user_frame(&sample) < caller.end;
	}
	EXPECT_GT(right, count * ALL / 100);
}

TEST_F(context, user_code_has_its_process_and_nothing_of_the_kernel)
{
	long count = 0;
	union sample sample;

	worker_call(self->process, job_rename, (long)LONG_NAME);
	worker_call(self->worker, job_rename, (long)"thread");
	rings_drain(&self->rings, 0);
	worker_call(self->worker, job_outer, (long)LABEL(leaf));
	while (rings_next(&self->rings, &sample)) {
		ASSERT_STREQ("a-name-that-is-", sample.fields.name);
		if (sample.fields.flags & COZ_SAMPLE_KERNEL)
			continue;
		ASSERT_EQ(COZ_NO_SYSCALL, sample.fields.syscall);
		ASSERT_EQ(0, sample.fields.nr_kernel_frames);
		count++;
	}
	EXPECT_GT(count, 30);
}

TEST_F(context, a_kernel_place_has_a_name_or_an_error_and_never_an_address)
{
	const uint64_t anchor = COZ_PLACE(COZ_OBJECT_KERNEL, COZ_KERNEL_ANCHOR_OFFSET);
	const uint64_t nameless[] = {
		COZ_PLACE(COZ_OBJECT_KERNEL, 0), COZ_PLACE(COZ_OBJECT_KERNEL, 1),
		COZ_PLACE(COZ_OBJECT_KERNEL, COZ_MAX_OFFSET),
	};
	struct coz_kernel_symbol symbol = { .place = COZ_PLACE(1, COZ_KERNEL_ANCHOR_OFFSET) };

	EXPECT_TRUE(is_named(self->session, anchor, COZ_KERNEL_ANCHOR));
	EXPECT_FALSE(is_named(self->session, anchor - 1, COZ_KERNEL_ANCHOR));
	EXPECT_EQ(EINVAL, try_ioctl(self->session, COZ_IOC_KERNEL_SYMBOL, &symbol));
	for (size_t i = 0; i < ARRAY_SIZE(nameless); i++) {
		symbol.place = nameless[i];
		EXPECT_EQ(ENOENT, try_ioctl(self->session, COZ_IOC_KERNEL_SYMBOL, &symbol));
		EXPECT_STREQ("", symbol.name);
	}
}

TEST_F(context, a_callee_is_selected_only_beneath_its_caller)
{
	struct coz_range top = BETWEEN(outer, inner), bottom = BETWEEN(leaf, reader);

	EXPECT_GT(SELECTED(job_outer, leaf, SET(callers, top), SET(callees, bottom)), ALL);
	EXPECT_EQ(0, SELECTED(job_inner, leaf, SET(callers, top), SET(callees, bottom)));
	EXPECT_EQ(0, SELECTED(job_outer, leaf, SET(callers, bottom), SET(callees, top)));
	EXPECT_EQ(0, SELECTED(job_outer, leaf, SET(callers, top), SET(callees, top)));
	EXPECT_EQ(0, SELECTED(job_outer, leaf, SET(callees, bottom)));
	EXPECT_GT(SELECTED(job_inner, leaf, SET(ranges, bottom), SET(callers, top),
			   SET(callees, bottom)), ALL);
}

TEST_F(context, a_library_is_selected_without_its_callbacks)
{
	struct coz_range top = BETWEEN(outer, inner), middle = BETWEEN(inner, leaf);
	struct coz_range bottom = BETWEEN(leaf, reader_end);
	const uint32_t flags = COZ_SELECT_NO_CALLBACKS;

	EXPECT_GT(SELECTED(job_outer, leaf, .flags = flags, SET(ranges, middle), SET(callers, top)),
		  ALL);
	EXPECT_GT(SELECTED(job_outer, leaf, .flags = flags, SET(ranges, top), SET(callers, top)),
		  ALL);
	EXPECT_LT(SELECTED(job_outer, leaf, .flags = flags, SET(ranges, middle),
			   SET(callers, bottom)), NONE);
	EXPECT_LT(SELECTED(job_inner, leaf, .flags = flags, SET(ranges, middle), SET(callers, top)),
		  NONE);
	EXPECT_GT(SELECTED(job_inner, reader, .flags = flags, SET(ranges, bottom)), ALL);
}

TEST_F(context, kernel_frames_are_beneath_user_frames)
{
	struct coz_range top = BETWEEN(outer, inner), call;

	worker_call(self->worker, job_outer, (long)LABEL(reader));
	call = call_in(self, "vfs_read");
	EXPECT_GT(SELECTED(job_inner, reader, SET(ranges, call)), ALL);
	EXPECT_GT(SELECTED(job_outer, reader, SET(callers, top), SET(callees, call)), ALL);
	EXPECT_EQ(0, SELECTED(job_outer, reader, SET(callers, call), SET(callees, top)));
}

TEST_F(context, the_kernel_or_one_system_call_is_selected)
{
	const uint32_t in_kernel = COZ_SELECT_ANY_CODE | COZ_SELECT_IN_KERNEL;
	const uint32_t in_call = COZ_SELECT_ANY_CODE | COZ_SELECT_SYSCALL;
	struct coz_range top = BETWEEN(outer, inner);

	EXPECT_GT(SELECTED(job_outer, reader, .flags = in_kernel), ALL);
	EXPECT_LT(SELECTED(job_outer, leaf, .flags = in_kernel), NONE);
	EXPECT_GT(SELECTED(job_outer, reader, .flags = in_call, .syscall = SYS_read), ALL);
	EXPECT_EQ(0, SELECTED(job_outer, reader, .flags = in_call, .syscall = SYS_write));
	EXPECT_EQ(0, SELECTED(job_inner, reader, .flags = COZ_SELECT_IN_KERNEL, SET(ranges, top)));
}

TEST_F(context, a_process_is_selected_by_name)
{
	const uint32_t flags = COZ_SELECT_ANY_CODE | COZ_SELECT_PROCESS;

	worker_call(self->process, job_rename, (long)LONG_NAME);
	worker_call(self->worker, job_rename, (long)"thread");
	EXPECT_GT(SELECTED(job_outer, leaf, .flags = flags, .process = LONG_NAME), ALL);
	EXPECT_GT(SELECTED(job_outer, leaf, .flags = flags, .process = "*name%"), ALL);
	EXPECT_EQ(0, SELECTED(job_outer, leaf, .flags = flags, .process = "a-name"));
	EXPECT_EQ(0, SELECTED(job_outer, leaf, .flags = flags, .process = "thread"));
}

TEST_F(context, a_bad_selector_is_refused)
{
	struct coz_selector endless = { .flags = COZ_SELECT_PROCESS };
	struct coz_range empty = { 1, 1 };

	memset(endless.process, 'x', sizeof(endless.process));
	EXPECT_EQ(EINVAL, try_select(self->session, endless));
	EXPECT_EQ(EINVAL, TRY_SELECT(.flags = 2 * COZ_SELECT_ONLY_WAITS));
	EXPECT_EQ(EINVAL, TRY_SELECT(.syscall = 1));
	EXPECT_EQ(EINVAL, TRY_SELECT(.flags = COZ_SELECT_SYSCALL, .syscall = COZ_MAX_SYSCALL + 1));
	EXPECT_EQ(EINVAL, TRY_SELECT(.process = "x"));
	EXPECT_EQ(EINVAL, TRY_SELECT(SET(callers, empty)));
	EXPECT_EQ(EINVAL, TRY_SELECT(SET(callees, empty)));
	EXPECT_EQ(EINVAL, TRY_SELECT(.nr_callers = COZ_MAX_RANGES + 1));
	EXPECT_EQ(EINVAL, TRY_SELECT(.nr_callees = UINT32_MAX, .nr_ranges = 1));
	EXPECT_EQ(EFAULT, TRY_SELECT(.nr_callees = 1));
}

TEST_F(context, the_delivery_of_its_own_packet_is_a_threads_work)
{
	long delivering = 0;
	union sample sample;

	worker_call(self->worker, job_send, 3 * JOB_NS);
	while (rings_next(&self->rings, &sample)) {
		if (!frame_in(self->session, &sample, "net_rx_action"))
			continue;
		ASSERT_FALSE(sample.fields.flags & COZ_SAMPLE_SOFTIRQ);
		ASSERT_EQ(SYS_write, sample.fields.syscall);
		ASSERT_NE(0, frame_in(self->session, &sample, "vfs_write"));
		ASSERT_NE(0, user_frame(&sample));
		delivering++;
	}
	EXPECT_GT(delivering, 10);
}

/* An outsider sends on CPU 0, and its packets are received on the worker's. */
static void flood(void)
{
	struct worker *outsider = worker_new();

	write_text(STEERING, "2");
	worker_pin(outsider, 0);
	worker_start(outsider, job_send, 60 * SECOND);
}

TEST_F(context, another_softirq_has_only_its_own_frames)
{
	long delivering = 0;
	union sample sample;

	flood();
	worker_call(self->worker, job_outer, (long)LABEL(reader));
	worker_call(self->worker, job_outer, (long)LABEL(leaf));
	write_text(STEERING, "0");
	while (rings_next(&self->rings, &sample)) {
		if (!frame_in(self->session, &sample, "net_rx_action"))
			continue;
		ASSERT_EQ(COZ_SAMPLE_SOFTIRQ | COZ_SAMPLE_KERNEL, sample.fields.flags);
		ASSERT_EQ(NET_RX, sample.fields.softirq);
		ASSERT_EQ(COZ_NO_SYSCALL, sample.fields.syscall);
		ASSERT_EQ(sample.fields.nr_kernel_frames, sample.fields.nr_frames);
		ASSERT_EQ(0, frame_in(self->session, &sample, "vfs_read"));
		delivering++;
	}
	EXPECT_GT(delivering, 10);
}

static long softirqs_selected(context_t *self, struct coz_selector selector)
{
	long selected = 0;
	union sample sample;

	rings_drain(&self->rings, 0);
	percent_selected(self, job_outer, (long)LABEL(reader), selector);
	while (rings_next(&self->rings, &sample))
		selected += (sample.fields.flags & COZ_SAMPLE_SOFTIRQ) &&
			    (sample.fields.flags & COZ_SAMPLE_SELECTED);
	return selected;
}

#define SOFTIRQS_SELECTED(...) softirqs_selected(self, (struct coz_selector){ __VA_ARGS__ })

TEST_F(context, another_softirq_is_selected_only_as_the_kernels)
{
	struct coz_range all = BETWEEN(outer, reader_end), call;
	const uint32_t any = COZ_SELECT_ANY_CODE;

	flood();
	worker_call(self->worker, job_outer, (long)LABEL(leaf));
	call = call_in(self, "__napi_poll");
	EXPECT_GT(SOFTIRQS_SELECTED(.flags = any | COZ_SELECT_IN_KERNEL), 0);
	EXPECT_GT(SOFTIRQS_SELECTED(SET(ranges, call)), 0);
	EXPECT_EQ(0, SOFTIRQS_SELECTED(SET(ranges, all)));
	EXPECT_EQ(0, SOFTIRQS_SELECTED(.flags = any | COZ_SELECT_SYSCALL, .syscall = SYS_read));
	EXPECT_EQ(0, SOFTIRQS_SELECTED(.flags = any | COZ_SELECT_PROCESS, .process = "*"));
}

TEST_HARNESS_MAIN
