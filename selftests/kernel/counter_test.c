// SPDX-License-Identifier: GPL-2.0
/* Visits that members count for themselves, in a shared page. */
#include <kselftest_harness.h>
#include <sched.h>
#include <sys/mman.h>

#include "session.h"
#include "support.h"

#define PAGE		(COZ_COUNTER_WORDS * sizeof(uint64_t))
#define LAST_WORD	(COZ_COUNTER_WORDS - 1)

static uint64_t *words;

static long job_count(long times)
{
	while (times--)
		__atomic_fetch_add(&words[LAST_WORD], 1, __ATOMIC_RELAXED);
	return 0;
}

static int try_share(int session, const void *page)
{
	uint64_t address = (uintptr_t)page;

	return try_ioctl(session, COZ_IOC_SHARE_COUNTERS, &address);
}

static int try_add_counter(int session, uint64_t word, uint32_t point, uint32_t flags)
{
	return try_add_flagged_probe(session, word, point, COZ_PROBE_COUNTER | flags);
}

FIXTURE(shared) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(shared)
{
	words = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	REQUIRE(words != MAP_FAILED);
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	REQUIRE(!try_share(self->session, words));
}

FIXTURE_TEARDOWN(shared)
{
	close(self->session);
}

TEST_F(shared, counts_are_exact_and_start_when_the_probe_does)
{
	struct worker *child = worker_new_child(self->worker);

	worker_call(self->worker, job_count, 77);
	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, 3, 0));
	worker_pin(self->worker, 0);
	worker_pin(child, 1);
	worker_start(child, job_count, 2000000);
	worker_call(self->worker, job_count, 1000000);
	worker_wait(child);
	EXPECT_TRUE(EVENTUALLY(session_visits(self->session, 3) == 3000000));
	EXPECT_EQ(0, session_visits(self->session, 0));
}

static long job_count_and_yield(long times)
{
	while (times--) {
		job_count(1);
		sched_yield();
	}
	return 0;
}

/* At so many switches, the counters are read at only some. */
TEST_F(shared, the_last_visits_of_a_burst_are_not_left_unseen)
{
	struct worker *child = worker_new_child(self->worker);

	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, 0, 0));
	worker_pin(self->worker, 1);
	worker_pin(child, 1);
	for (int burst = 0; burst < 10; burst++) {
		worker_start(child, job_count_and_yield, 400 + burst);
		worker_call(self->worker, job_count_and_yield, 400 + burst);
		worker_wait(child);
		nap(5 * MS);
		EXPECT_EQ(words[LAST_WORD], session_visits(self->session, 0));
	}
}

TEST_F(shared, a_count_that_falls_or_leaps_is_no_visit)
{
	words[LAST_WORD] = 1000;
	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, 0, 0));
	words[LAST_WORD] = 10;
	worker_call(self->worker, job_burn_hot, 20 * MS);
	words[LAST_WORD] = 1ULL << 60;
	worker_call(self->worker, job_burn_hot, 20 * MS);
	worker_call(self->worker, job_count, 5);
	EXPECT_TRUE(EVENTUALLY(session_visits(self->session, 0) == 5));
}

TEST_F(shared, requests_already_in_flight_are_known)
{
	struct coz_latency latency = { .point = 1 };

	words[0] = 10;
	words[LAST_WORD] = 4;
	ASSERT_EQ(0, try_add_counter(self->session, 0, 1, COZ_PROBE_BEGIN));
	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, 1, COZ_PROBE_END));
	worker_call(self->worker, job_count, 2);
	EXPECT_TRUE(EVENTUALLY(!try_ioctl(self->session, COZ_IOC_LATENCY, &latency) &&
			       latency.session.departures == 6));
	EXPECT_EQ(4, latency.session.in_flight);
	EXPECT_EQ(0, latency.session.orphans);
}

TEST_F(shared, a_cleared_point_stops_counting_and_frees_its_word)
{
	uint32_t point = 0;

	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, point, 0));
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_CLEAR_POINT, &point));
	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, 1, 0));
	worker_call(self->worker, job_count, 9);
	EXPECT_TRUE(EVENTUALLY(session_visits(self->session, 1) == 9));
	EXPECT_EQ(0, session_visits(self->session, point));
}

TEST_F(shared, the_page_outlives_the_mapping_that_shared_it)
{
	ASSERT_EQ(0, try_add_counter(self->session, LAST_WORD, 0, 0));
	ASSERT_EQ(0, munmap(words, PAGE));
	worker_call(self->worker, job_count, 9);
	EXPECT_TRUE(EVENTUALLY(session_visits(self->session, 0) == 9));
}

TEST_F(shared, limits_and_repeats_are_refused)
{
	EXPECT_EQ(EEXIST, try_share(self->session, words));
	EXPECT_EQ(EINVAL, try_add_counter(self->session, COZ_COUNTER_WORDS, 0, 0));
	EXPECT_EQ(EINVAL, try_add_counter(self->session, 1ULL << 32, 0, 0));
	EXPECT_EQ(EINVAL, try_add_counter(self->session, 0, COZ_MAX_POINTS, 0));
	EXPECT_EQ(EINVAL, try_add_counter(self->session, 0, 0, COZ_PROBE_SYSCALL));
	EXPECT_EQ(EINVAL, try_add_counter(self->session, 0, 0, COZ_PROBE_BEGIN | COZ_PROBE_END));
	ASSERT_EQ(0, try_add_counter(self->session, 0, 0, 0));
	EXPECT_EQ(EEXIST, try_add_counter(self->session, 0, 1, 0));
	for (int word = 1; word < COZ_MAX_NUMBERED_PROBES; word++)
		ASSERT_EQ(0, try_add_counter(self->session, word, 0, 0));
	EXPECT_EQ(ENOSPC, try_add_counter(self->session, LAST_WORD, 0, 0));
}

TEST(only_a_whole_writable_page_can_be_shared)
{
	char *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int session = session_open();

	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_SHARE_COUNTERS, NULL));
	EXPECT_EQ(EFAULT, try_share(session, NULL));
	EXPECT_EQ(EFAULT, try_share(session, (void *)-PAGE));
	EXPECT_EQ(EFAULT, try_share(session, page));
	ASSERT_EQ(0, mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	EXPECT_EQ(EINVAL, try_share(session, page + 8));
	EXPECT_EQ(ENOENT, try_add_counter(session, 0, 0, 0));
	EXPECT_EQ(0, try_share(session, page));
	close(session);
}

TEST_HARNESS_MAIN
