// SPDX-License-Identifier: GPL-2.0
/* The events of a timeline. */
#include <kselftest_harness.h>
#include <sys/socket.h>

#include "code.h"
#include "rings.h"
#include "session.h"
#include "support.h"

static int baton[2];

static int try_trace(int session, uint32_t flags)
{
	return try_ioctl(session, COZ_IOC_TRACE, &flags);
}

static long job_open_baton(long unused __attribute__((unused)))
{
	return socketpair(AF_UNIX, SOCK_STREAM, 0, baton);
}

/* The first side runs the selected code, and the second only answers. */
static long job_pass_baton(long side)
{
	char byte = 0;

	if (side)
		REQUIRE(write(baton[side], &byte, 1) == 1);
	while (read(baton[side], &byte, 1) == 1) {
		if (!side)
			burn_hot(2 * MS);
		REQUIRE(write(baton[side], &byte, 1) == 1);
	}
	return 0;
}

FIXTURE(traced) {
	struct worker *hot;
	struct worker *other;
	struct rings events;
	int session;
};

FIXTURE_SETUP(traced)
{
	self->hot = worker_new();
	self->other = worker_new_thread(self->hot);
	worker_pin(self->hot, 0);
	worker_pin(self->other, 1);
	self->session = session_open_on(self->hot);
	ASSERT_EQ(0, try_trace(self->session, 0));
	self->events = rings_map_events(self->session);
}

FIXTURE_TEARDOWN(traced)
{
	close(self->session);
}

TEST_F(traced, pauses_add_up_to_the_tally)
{
	struct coz_result result;
	struct coz_event event;
	uint64_t count = 0, sum = 0;

	worker_start(self->hot, job_spin, 100);
	worker_start(self->other, job_spin, 0);
	session_begin_unpaced(self->session, 50);
	nap(500 * MS);
	result = session_end(self->session);
	nap(100 * MS * kernel_slowness());
	while (rings_next_event(&self->events, &event)) {
		uint64_t closed_at = result.opened_at + result.real_ns;

		if (event.kind != COZ_EVENT_PAUSE)
			continue;
		EXPECT_EQ(self->hot->pid, event.pid);
		EXPECT_TRUE(event.tid == self->other->tid || event.tid == self->hot->tid);
		EXPECT_STREQ("trace_test", event.name);
		count++;
		sum += (event.ended < closed_at ? event.ended : closed_at) - event.began;
	}
	EXPECT_EQ(session_status(self->session).tally.pauses, count);
	EXPECT_NEAR(result.tally.paused_ns, sum, 5);
	EXPECT_EQ(0, session_status(self->session).lost_trace_events);
}

TEST_F(traced, a_wake_names_who_passed_the_delay_on)
{
	struct coz_event event;
	int passed = 0;

	ASSERT_EQ(0, worker_call(self->hot, job_open_baton, 0));
	worker_start(self->hot, job_pass_baton, 0);
	worker_start(self->other, job_pass_baton, 1);
	session_begin_unpaced(self->session, 0);
	nap(200 * MS);
	session_end(self->session);
	EXPECT_FALSE(rings_next_event(&self->events, &event));

	session_begin_unpaced(self->session, 50);
	nap(500 * MS);
	session_end(self->session);
	while (rings_next_event(&self->events, &event)) {
		if (event.kind != COZ_EVENT_WAKE || event.tid != self->other->tid)
			continue;
		EXPECT_EQ(self->hot->pid, event.waker_pid);
		EXPECT_EQ(self->hot->tid, event.waker_tid);
		passed += event.delay_ns > 0;
	}
	EXPECT_GT(passed, 5);
}

TEST_F(traced, a_full_ring_counts_its_losses_and_costs_no_sample)
{
	struct rings samples = rings_map(self->session);
	struct coz_event event;

	rings_at(&self->events, 1)->tail -= self->events.info.ring_words;
	worker_start(self->hot, job_spin, 100);
	worker_start(self->other, job_spin, 0);
	session_begin_unpaced(self->session, 50);
	EXPECT_TRUE(EVENTUALLY(session_status(self->session).lost_trace_events > 0));
	EXPECT_TRUE(EVENTUALLY(rings_drain(&samples, self->hot->tid) > 0));
	EXPECT_EQ(0, session_status(self->session).lost_samples);
	rings_at(&self->events, 1)->tail = 0;
	EXPECT_TRUE(EVENTUALLY(rings_next_event(&self->events, &event)));
}

TEST(there_are_no_rings_until_they_are_asked_for)
{
	int session = session_open();
	struct coz_info info = session_info(session);
	size_t size = (size_t)info.nr_rings * info.ring_stride;

	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, PROT_READ, MAP_SHARED, session, size));
	EXPECT_EQ(EINVAL, try_trace(session, 1));
	EXPECT_EQ(0, try_trace(session, 0));
	EXPECT_EQ(EEXIST, try_trace(session, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, PROT_READ, MAP_SHARED, session, 2 * size));
	close(session);
}

TEST_HARNESS_MAIN
