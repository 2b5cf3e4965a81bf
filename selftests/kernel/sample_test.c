// SPDX-License-Identifier: GPL-2.0
/* What samples say, and that those not delivered are counted. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "code.h"
#include "rings.h"
#include "session.h"
#include "support.h"

#define MAX_SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"
#define MAX_CPU_PERCENT	"/proc/sys/kernel/perf_cpu_time_max_percent"

static bool is_in(struct coz_range range, const union sample *sample)
{
	return user_frame(sample) >= range.start && user_frame(sample) < range.end;
}

FIXTURE(sampling) {
	struct worker *worker;
	struct rings rings;
	int session;
};

FIXTURE_SETUP(sampling)
{
	self->worker = worker_new_thread(worker_new());
	worker_pin(self->worker, 1);
	self->session = session_open_on(self->worker);
	self->rings = rings_map(self->session);
}

FIXTURE_TEARDOWN(sampling)
{
	close(self->session);
}

TEST_F(sampling, names_the_thread_the_time_and_the_place)
{
	int64_t start = now(), last = start, weight = 0, count = 0, hot = 0;
	struct coz_status status;
	struct coz_range range;
	union sample sample;

	worker_call(self->worker, job_burn_hot, 200 * MS);
	nap(20 * MS);
	status = session_status(self->session);
	range = hot_range(session_add_program(self->session));
	while (rings_next(&self->rings, &sample)) {
		ASSERT_EQ(self->worker->pid, sample.fields.pid);
		ASSERT_FALSE(sample.fields.flags & COZ_SAMPLE_SELECTED);
		weight += sample.fields.weight_ns;
		count++;
		if (!is_in(range, &sample))
			continue;
		ASSERT_EQ(self->worker->tid, sample.fields.tid);
		ASSERT_GT(sample.fields.time, last);
		last = sample.fields.time;
		hot++;
	}
	EXPECT_LT(last, now());
	EXPECT_NEAR(count, hot, 2);
	EXPECT_NEAR(200 * MS / self->rings.info.sample_period_ns, count, 10);
	EXPECT_NEAR(200 * MS, weight, 5);
	EXPECT_LT(weight, now() - start);
	EXPECT_EQ(count, status.tally.samples);
	EXPECT_EQ(weight, status.tally.sampled_ns);
	EXPECT_EQ(0, status.lost_samples);
}

TEST_F(sampling, flags_exactly_the_selected_code)
{
	struct coz_range range = hot_range(session_add_program(self->session));
	long selected = 0, others = 0;
	union sample sample;
	int64_t killed_at;

	session_begin_unpaced(self->session, 0);
	worker_start(self->worker, job_spin, 50);
	ASSERT_TRUE(EVENTUALLY(self->worker->rounds > 100));
	killed_at = now();
	worker_kill(self->worker);
	while (rings_next(&self->rings, &sample)) {
		bool flagged = sample.fields.flags & COZ_SAMPLE_SELECTED;

		selected += flagged;
		others += !flagged;
		/* The last exit ends the experiment, and may still be sampled after that. */
		if (!flagged && (int64_t)sample.fields.time > killed_at)
			continue;
		ASSERT_EQ(is_in(range, &sample), flagged);
	}
	EXPECT_GT(selected, 10);
	EXPECT_GT(others, 10);
	EXPECT_EQ(selected, session_status(self->session).tally.selected_samples);
}

static long job_read_zeros(long ns)
{
	int fd = open("/dev/zero", O_RDONLY);
	static char zeros[1 << 20];

	for (int64_t until = now() + ns; now() < until;)
		REQUIRE(read(fd, zeros, sizeof(zeros)) > 0);
	return 0;
}

TEST_F(sampling, charges_kernel_time_to_the_calling_code)
{
	long in_kernel = 0, count = 0;
	union sample sample;

	worker_call(self->worker, job_read_zeros, 100 * MS);
	for (; rings_next(&self->rings, &sample); count++)
		in_kernel += (sample.fields.flags & COZ_SAMPLE_KERNEL) &&
			     COZ_PLACE_OBJECT(user_frame(&sample));
	EXPECT_GT(in_kernel, count * 9 / 10);
}

static long job_spin_in_anonymous_memory(long unused)
{
	static const unsigned char jump_to_self[] = { 0xeb, 0xfe };
	void *code = mmap(NULL, sizeof(jump_to_self), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(code != MAP_FAILED);
	memcpy(code, jump_to_self, sizeof(jump_to_self));
	return ((long (*)(long))code)(unused);
}

TEST_F(sampling, puts_code_without_a_file_in_object_0)
{
	long anonymous = 0, count = 0;
	union sample sample;

	worker_start(self->worker, job_spin_in_anonymous_memory, 0);
	ASSERT_TRUE(EVENTUALLY(session_status(self->session).tally.samples > 50));
	for (; rings_next(&self->rings, &sample); count++)
		anonymous += COZ_PLACE_OBJECT(user_frame(&sample)) == 0;
	EXPECT_GT(anonymous, count * 9 / 10);
}

#define DATA_SIZE (64 << 20)

static long job_map_data(long size)
{
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(data != MAP_FAILED && !prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	REQUIRE(!madvise(data, size, MADV_POPULATE_READ));
	return (long)data;
}

/* New code empties the threads' caches, and a large change then keeps the mappings locked. */
static long job_change_mappings(long data)
{
	for (int access = PROT_NONE;; access ^= PROT_READ) {
		int64_t start = now();

		REQUIRE(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
		REQUIRE(!mprotect((void *)data, DATA_SIZE, access));
		burn_cold(now() - start);
	}
	return 0;
}

TEST_F(sampling, leaves_out_what_locked_mappings_hide)
{
	struct worker *mapper = worker_new_thread(self->worker);
	struct coz_result result;
	union sample sample;
	long cut = 0, ran_ns = 0;

	worker_pin(mapper, 0);
	worker_start(mapper, job_change_mappings, worker_call(mapper, job_map_data, DATA_SIZE));
	session_begin_unpaced(self->session, 10);
	worker_call(self->worker, job_burn_hot, 400 * MS);
	result = session_end(self->session);
	while (rings_next(&self->rings, &sample)) {
		if (sample.fields.tid != self->worker->tid)
			continue;
		cut += !!(sample.fields.flags & COZ_SAMPLE_CUT);
		ran_ns += sample.fields.weight_ns;
	}
	EXPECT_GT(cut, 50);
	EXPECT_NEAR(ran_ns, result.tally.selected_ns, 3);
	EXPECT_NEAR(ran_ns / 10, result.real_ns - result.virtual_ns, 3);
}

TEST_F(sampling, credits_a_window_with_nothing_that_was_hidden_before_it)
{
	struct worker *mapper = worker_new_thread(self->worker), *window_point = worker_new();

	session_add_target(self->session, window_point);
	session_add_probe(self->session, progress, 0);
	worker_pin(mapper, 0);
	worker_start(mapper, job_change_mappings, worker_call(mapper, job_map_data, DATA_SIZE));
	worker_start(self->worker, job_burn_hot, 60 * SECOND);
	for (int round = 0; round < 16; round++) {
		struct coz_result result;

		session_begin(self->session, (struct coz_experiment){ .length_ns = 60 * SECOND });
		nap(8 * MS);
		worker_call(window_point, job_visit, 1);
		nap((30 + round) * MS);
		result = session_end(self->session);
		EXPECT_EQ(COZ_WINDOW_CUT, result.window);
		EXPECT_LT(result.tally.selected_ns, result.real_ns + 3 * MS);
	}
}

/* Filling a ring would take many seconds, so the reader's tail is moved back instead. */
TEST_F(sampling, counts_what_a_full_ring_loses_and_then_goes_on)
{
	struct coz_ring *ring = rings_at(&self->rings, 1);
	const uint64_t room = 10;
	struct coz_status status;
	union sample sample;
	uint64_t tail, kept;

	nap(20 * MS);
	tail = ring->head;
	ring->tail = tail + room - self->rings.info.ring_words;
	worker_call(self->worker, job_burn_hot, 50 * MS);
	nap(20 * MS);
	EXPECT_LE(ring->head, tail + room);

	ring->tail = 0;
	for (kept = 0; rings_next(&self->rings, &sample);)
		kept++;
	status = session_status(self->session);
	EXPECT_GT(status.lost_samples, 10);
	EXPECT_EQ(status.tally.samples, kept + status.lost_samples);

	worker_call(self->worker, job_burn_hot, 20 * MS);
	EXPECT_GT(rings_drain(&self->rings, self->worker->tid), 0);
}

TEST_F(sampling, survives_a_scribbled_ring)
{
	static const int patterns[] = { 0xff, 0x7f, 0x80, 0x01 };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		uint64_t before = session_status(self->session).tally.samples;

		memset(rings_at(&self->rings, 1), patterns[i], self->rings.info.ring_stride);
		worker_call(self->worker, job_burn_hot, 20 * MS);
		EXPECT_GT(session_status(self->session).tally.samples, before);
	}
}

FIXTURE(low_rate_limit) {
	long rate;
	long percent;
};

FIXTURE_VARIANT(low_rate_limit) {
	long rate;
};

/* The guests' kernels have 250 ticks a second. */
FIXTURE_VARIANT_ADD(low_rate_limit, one_for_each_tick) { 250 };
FIXTURE_VARIANT_ADD(low_rate_limit, two_for_each_tick) { 500 };

/* The kernel refuses a new rate while the percentage is 0 or 100. */
static void set_limits(long rate, long percent)
{
	write_number(MAX_CPU_PERCENT, 25);
	write_number(MAX_SAMPLE_RATE, rate);
	write_number(MAX_CPU_PERCENT, percent);
}

FIXTURE_SETUP(low_rate_limit)
{
	self->rate = read_number(MAX_SAMPLE_RATE);
	self->percent = read_number(MAX_CPU_PERCENT);
	set_limits(variant->rate, self->percent);
}

FIXTURE_TEARDOWN_PARENT(low_rate_limit)
{
	set_limits(self->rate, self->percent);
}

TEST_F(low_rate_limit, costs_no_sample)
{
	struct worker *worker = worker_new();
	int session = session_open_on(worker);
	struct rings rings = rings_map(session);
	struct coz_result result;
	union sample sample;

	/* Long enough for the samplers to doze off. */
	nap(20 * MS);
	session_begin_unpaced(session, 50);
	worker_call(worker, job_burn_hot, 200 * MS);
	result = session_end(session);
	/* Their number varies by chance. A missing one would add its weight to the next, or to none. */
	EXPECT_NEAR(result.real_ns, result.tally.sampled_ns, 3);
	while (rings_next(&rings, &sample))
		EXPECT_LT(sample.fields.weight_ns, 1600 * MS / 1000);
	EXPECT_NEAR(result.real_ns / 2, result.virtual_ns, 2);
	EXPECT_EQ(0, session_status(session).throttles);
}

TEST_HARNESS_MAIN
