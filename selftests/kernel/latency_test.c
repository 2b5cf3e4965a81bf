// SPDX-License-Identifier: GPL-2.0
/* Requests in flight, and their histogram. */
#include <kselftest_harness.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define POINT 3

static long job_begin(long times)
{
	while (times--)
		stepped_progress();
	return 0;
}

/* Returns how long the requests really took, in all. */
static long job_serve_hot(long times)
{
	int64_t start = now();

	while (times--) {
		stepped_progress();
		burn_hot(10 * MS);
		progress();
	}
	return now() - start;
}

static long job_serve_asleep(long ns)
{
	stepped_progress();
	nap(ns);
	progress();
	return 0;
}

/* Each round is four short requests and a long one. */
static long job_serve_rounds(long rounds)
{
	for (long i = 1; i <= 5 * rounds; i++)
		job_serve_asleep(i % 5 ? MS : 40 * MS);
	return 0;
}

static int try_add_edge(int session, void (*function)(void), uint32_t point, uint32_t flags)
{
	struct coz_probe probe = {
		.place = code_place(session_add_program(session), function),
		.point = point,
		.flags = flags,
	};

	return try_ioctl(session, COZ_IOC_ADD_PROBE, &probe);
}

static struct coz_latency figures(int session)
{
	struct coz_latency latency = { .point = POINT };

	REQUIRE(try_ioctl(session, COZ_IOC_LATENCY, &latency) == 0);
	return latency;
}

static struct coz_latency finish(int session)
{
	session_end(session);
	return figures(session);
}

/* Requests in the buckets that start from @low_ns up to, but not including, @high_ns. */
static unsigned int timed_between(const struct coz_latency *latency, uint64_t low_ns,
				  uint64_t high_ns)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < COZ_LATENCY_BUCKETS; i++)
		if (COZ_BUCKET_FLOOR_NS(i) >= low_ns && COZ_BUCKET_FLOOR_NS(i) < high_ns)
			count += latency->window.histogram[i];
	return count;
}

static void begin_with_rule(int session, struct coz_edge_rule rule)
{
	struct coz_latency latency = { .point = POINT, .rule = rule };

	REQUIRE(try_ioctl(session, COZ_IOC_LATENCY, &latency) == 0);
	session_begin(session, (struct coz_experiment){ .window_point = POINT, .min_visits = 1 });
}

/* With spans from @low_ns, which starts an octave. */
static struct coz_spans spans_from(const struct coz_latency *latency, uint64_t low_ns)
{
	struct coz_spans sum = { 0 };

	for (unsigned int i = 0; i < COZ_LATENCY_OCTAVES; i++) {
		if (COZ_BUCKET_FLOOR_NS(i << COZ_BUCKET_BITS) < low_ns)
			continue;
		sum.count += latency->spans[i].count;
		sum.ns += latency->spans[i].ns;
	}
	return sum;
}

FIXTURE(requests) {
	struct worker *worker;
	struct worker *thread;
	int session;
};

FIXTURE_SETUP(requests)
{
	self->worker = worker_new();
	self->thread = worker_new_thread(self->worker);
	self->session = session_open_on(self->worker);
	REQUIRE(try_add_edge(self->session, stepped_progress, POINT, COZ_PROBE_BEGIN) == 0);
	REQUIRE(try_add_edge(self->session, progress, POINT, COZ_PROBE_END) == 0);
}

FIXTURE_TEARDOWN(requests)
{
	close(self->session);
}

TEST_F(requests, only_ends_are_visits)
{
	worker_call(self->worker, job_begin, 5);
	worker_call(self->worker, job_visit, 2);
	EXPECT_EQ(2, session_visits(self->session, POINT));
	EXPECT_EQ(5, figures(self->session).session.arrivals);
	EXPECT_EQ(2, figures(self->session).session.departures);
	EXPECT_EQ(3, figures(self->session).session.in_flight);
}

TEST_F(requests, histogram_and_flight_agree_with_the_clock)
{
	struct coz_latency latency;
	long real_ns;

	session_begin_unpaced(self->session, 0);
	real_ns = worker_call(self->worker, job_serve_hot, 20);
	nap(100 * MS);
	latency = finish(self->session);
	EXPECT_EQ(20, latency.window.arrivals);
	EXPECT_EQ(20, latency.window.departures);
	EXPECT_EQ(0, latency.window.unpaired);
	EXPECT_EQ(20, timed_between(&latency, 9 * MS, real_ns));
	EXPECT_GE(latency.window.flight_ns, 190 * MS);
	EXPECT_LE(latency.window.flight_ns, real_ns);
	EXPECT_EQ(latency.window.flight_ns, latency.window.timed_ns);
}

TEST_F(requests, a_speedup_shortens_them)
{
	unsigned int preempted = 0;
	struct coz_latency latency;
	long real_ns = 0;

	session_begin_unpaced(self->session, 50);
	for (int i = 0; i < 40; i++) {
		long request_ns = worker_call(self->worker, job_serve_hot, 1);

		real_ns += request_ns;
		/* Time that another task took is not halved. */
		preempted += request_ns > 11 * MS;
	}
	latency = finish(self->session);
	EXPECT_NEAR(real_ns / 2, latency.window.flight_ns, 5);
	EXPECT_EQ(40, timed_between(&latency, 3 * MS, real_ns));
	EXPECT_GE(timed_between(&latency, 3 * MS, 7 * MS), 40 - preempted);
}

TEST_F(requests, overlapping_ones_each_count)
{
	struct coz_latency latency;
	int64_t start = now();

	session_begin_unpaced(self->session, 0);
	worker_call(self->worker, job_begin, 4);
	nap(100 * MS);
	worker_call(self->worker, job_visit, 4);
	latency = finish(self->session);
	EXPECT_GE(latency.window.flight_ns, 4 * 99 * MS);
	EXPECT_LE(latency.window.flight_ns, 4 * (now() - start));
	EXPECT_EQ(6, latency.window.unpaired);
}

TEST_F(requests, they_may_change_threads)
{
	struct coz_latency latency;
	int64_t start = now();

	session_begin_unpaced(self->session, 0);
	for (int i = 0; i < 5; i++) {
		worker_call(self->worker, job_begin, 1);
		nap(20 * MS);
		worker_call(self->thread, job_visit, 1);
		nap(20 * MS);
	}
	latency = finish(self->session);
	EXPECT_GE(latency.window.flight_ns, 99 * MS);
	EXPECT_LE(latency.window.flight_ns, now() - start - 99 * MS);
	EXPECT_EQ(0, latency.session.orphans);
	EXPECT_GE(latency.window.unpaired, 5);
	/* The thread's first end can't be told from that of a request from before the attach. */
	EXPECT_EQ(1, timed_between(&latency, 0, UINT64_MAX));
	EXPECT_EQ(0, spans_from(&latency, 0).count);
}

TEST_F(requests, those_that_span_the_window_count_for_its_length)
{
	struct coz_result result;

	worker_call(self->worker, job_begin, 2);
	nap(50 * MS);
	session_begin_unpaced(self->session, 0);
	nap(50 * MS);
	result = session_end(self->session);
	EXPECT_EQ(2 * result.virtual_ns, figures(self->session).window.flight_ns);
	EXPECT_EQ(2, figures(self->session).window.outstanding);
	EXPECT_EQ(0, figures(self->session).window.arrivals);
}

TEST_F(requests, orphans_take_no_time)
{
	struct coz_latency latency;

	session_begin_unpaced(self->session, 0);
	worker_call(self->worker, job_visit, 3);
	nap(20 * MS);
	latency = finish(self->session);
	EXPECT_EQ(3, latency.session.orphans);
	EXPECT_EQ(0, latency.session.in_flight);
	EXPECT_EQ(0, latency.window.flight_ns);
}

TEST_F(requests, busy_threads_in_flight_at_the_attach_are_all_timed)
{
	struct coz_latency latency;

	session_begin_unpaced(self->session, 0);
	for (int round = 0; round < 3; round++) {
		worker_call(self->worker, job_visit, 1);
		worker_call(self->worker, job_begin, 1);
		worker_call(self->thread, job_visit, 1);
		worker_call(self->thread, job_begin, 1);
		nap(20 * MS);
	}
	latency = finish(self->session);
	EXPECT_EQ(6, latency.window.timed);
	EXPECT_EQ(0, latency.window.unpaired);
	EXPECT_GE(latency.window.timed_ns, 4 * 19 * MS);
}

TEST_F(requests, one_in_flight_at_the_attach_is_timed_from_then)
{
	struct coz_latency latency;

	nap(100 * MS);
	session_begin_unpaced(self->session, 0);
	worker_call(self->worker, job_visit, 1);
	latency = finish(self->session);
	EXPECT_EQ(1, latency.window.timed);
	EXPECT_EQ(1, timed_between(&latency, 95 * MS, 200 * MS));
}

TEST_F(requests, one_that_outlasts_experiments_counts_whole_where_it_ends)
{
	struct coz_latency latency;

	session_begin_unpaced(self->session, 0);
	worker_call(self->worker, job_begin, 1);
	for (int i = 0; i < 3; i++) {
		nap(50 * MS);
		EXPECT_EQ(0, finish(self->session).window.timed);
		session_begin_unpaced(self->session, 0);
	}
	worker_call(self->worker, job_visit, 1);
	latency = finish(self->session);
	EXPECT_EQ(1, timed_between(&latency, 140 * MS, 200 * MS));
	EXPECT_GE(latency.window.timed_ns, 150 * MS);
	EXPECT_EQ(0, latency.window.unpaired);
}

TEST_F(requests, spans_are_kept_in_and_out_of_experiments_and_never_sped_up)
{
	struct coz_latency latency;
	long real_ns = worker_call(self->worker, job_serve_hot, 10);

	session_begin_unpaced(self->session, 75);
	real_ns += worker_call(self->worker, job_serve_hot, 10);
	worker_call(self->thread, job_begin, 2);
	latency = finish(self->session);
	EXPECT_EQ(20, spans_from(&latency, 0).count);
	EXPECT_NEAR(real_ns, spans_from(&latency, 0).ns, 10);
	EXPECT_EQ(2, latency.threads);
}

TEST_F(requests, only_an_end_that_leaves_none_in_flight_is_a_drain)
{
	worker_call(self->worker, job_begin, 3);
	worker_call(self->worker, job_visit, 2);
	EXPECT_EQ(0, figures(self->session).session.drains);
	worker_call(self->worker, job_visit, 2);
	EXPECT_EQ(1, figures(self->session).session.drains);
}

TEST_F(requests, a_rule_keeps_windows_to_whole_cycles)
{
	for (uint64_t multiple = 0; multiple <= 3; multiple++) {
		uint64_t cycles = multiple ?: 1;
		struct coz_latency latency;

		begin_with_rule(self->session, (struct coz_edge_rule){ 30 * MS, UINT64_MAX, multiple });
		worker_call(self->worker, job_serve_rounds, 5);
		EXPECT_EQ(COZ_WINDOW_CLOSED, session_end(self->session).window);
		latency = figures(self->session);
		EXPECT_EQ(5 * cycles, latency.window.departures);
		EXPECT_EQ(cycles, timed_between(&latency, 30 * MS, UINT64_MAX));
	}
}

TEST_F(requests, a_rule_gives_way_when_no_long_request_comes)
{
	struct coz_result result;

	begin_with_rule(self->session, (struct coz_edge_rule){ 1000 * MS, 100 * MS, 1 });
	worker_call(self->worker, job_serve_rounds, 8);
	result = session_end(self->session);
	EXPECT_EQ(COZ_WINDOW_CLOSED, result.window);
	EXPECT_GE(result.real_ns, 100 * MS);
	EXPECT_LE(result.real_ns, 150 * MS);
}

TEST_F(requests, clearing_the_point_zeroes_them)
{
	uint32_t point = POINT;

	worker_call(self->worker, job_begin, 2);
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_CLEAR_POINT, &point));
	worker_call(self->worker, job_begin, 2);
	EXPECT_EQ(0, figures(self->session).session.arrivals);
	EXPECT_EQ(0, figures(self->session).session.in_flight);
}

TEST_F(requests, bad_calls_are_refused)
{
	struct coz_latency plain = { .point = 0 }, beyond = { .point = COZ_MAX_POINTS };
	struct coz_latency reserved = { .point = POINT, .reserved = 1 }, good = { .point = POINT };

	session_add_probe(self->session, progress, 0);
	EXPECT_EQ(ENOENT, try_ioctl(self->session, COZ_IOC_LATENCY, &plain));
	EXPECT_EQ(EINVAL, try_ioctl(self->session, COZ_IOC_LATENCY, &beyond));
	EXPECT_EQ(EINVAL, try_ioctl(self->session, COZ_IOC_LATENCY, &reserved));
	EXPECT_EQ(EFAULT, try_ioctl(self->session, COZ_IOC_LATENCY, NULL));
	EXPECT_EQ(EINVAL,
		  try_add_edge(self->session, progress, 1, COZ_PROBE_BEGIN | COZ_PROBE_END));
	session_begin_unpaced(self->session, 0);
	EXPECT_EQ(EBUSY, try_ioctl(self->session, COZ_IOC_LATENCY, &good));
}

TEST_F(requests, latency_points_are_limited)
{
	struct coz_probe nowhere = { .point = COZ_MAX_POINTS - 1, .flags = COZ_PROBE_END };

	/* A refused probe uses up nothing. */
	EXPECT_EQ(ENOENT, try_ioctl(self->session, COZ_IOC_ADD_PROBE, &nowhere));
	for (int i = 1; i < COZ_MAX_LATENCIES; i++)
		EXPECT_EQ(0, try_add_edge(self->session, progress, POINT + i, COZ_PROBE_END));
	EXPECT_EQ(ENOSPC, try_add_edge(self->session, progress, 0, COZ_PROBE_END));
}

TEST_HARNESS_MAIN
