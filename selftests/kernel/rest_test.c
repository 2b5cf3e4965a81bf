// SPDX-License-Identifier: GPL-2.0
/* A session at rest, and what a session costs. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define BREAKPOINT	0xcc
#define VISITS		50

enum { CODE_POINT, CALL_POINT, LATENCY_POINT };

static void rest_after(int session, uint64_t ns, uint32_t kept_points)
{
	struct coz_rest rest = { .after_ns = ns, .kept_points = kept_points };

	REQUIRE(try_ioctl(session, COZ_IOC_REST, &rest) == 0);
}

static bool is_resting(int session)
{
	struct coz_costs costs = {};

	REQUIRE(try_ioctl(session, COZ_IOC_COSTS, &costs) == 0);
	return costs.resting;
}

static struct coz_cpu_cost cost_on_first_cpu(int session)
{
	struct coz_cpu_cost cost;
	struct coz_costs costs = { .cpus = (uintptr_t)&cost, .nr_cpus = 1 };

	REQUIRE(try_ioctl(session, COZ_IOC_COSTS, &costs) == 0);
	return cost;
}

static uint64_t in_flight(int session)
{
	struct coz_latency latency = { .point = LATENCY_POINT };

	REQUIRE(try_ioctl(session, COZ_IOC_LATENCY, &latency) == 0);
	return latency.session.in_flight;
}

static bool has_breakpoint(struct worker *worker)
{
	return worker_call(worker, job_read_code, 0) == BREAKPOINT;
}

static long job_do_everything(long unused)
{
	for (int i = 0; i < VISITS; i++) {
		progress();
		syscall(SYS_getppid);
		nap(MS / 10);
	}
	burn_hot(20 * MS);
	return unused;
}

FIXTURE(watched) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(watched)
{
	self->worker = worker_new();
	worker_pin(self->worker, 0);
	self->session = session_open_on(self->worker);
	session_add_probe(self->session, progress, CODE_POINT);
	ASSERT_EQ(0, try_add_flagged_probe(self->session, SYS_getppid, CALL_POINT,
					   COZ_PROBE_SYSCALL));
}

FIXTURE_TEARDOWN(watched)
{
	close(self->session);
}

TEST_F(watched, a_rest_costs_nothing_and_waking_restores_all)
{
	struct coz_cpu_cost before, after;

	rest_after(self->session, 0, 0);
	before = cost_on_first_cpu(self->session);
	EXPECT_FALSE(has_breakpoint(self->worker));
	worker_call(self->worker, job_do_everything, 0);
	after = cost_on_first_cpu(self->session);
	EXPECT_EQ(0, memcmp(&before, &after, sizeof(after)));
	EXPECT_EQ(0, session_visits(self->session, CALL_POINT));
	session_begin_unpaced(self->session, 50);
	EXPECT_EQ(ETIME, try_extend(self->session, SECOND));
	session_end(self->session);

	rest_after(self->session, COZ_MAX_DEADLINE_NS, 0);
	worker_call(self->worker, job_do_everything, 0);
	EXPECT_EQ(VISITS, session_visits(self->session, CODE_POINT));
	EXPECT_EQ(VISITS, session_visits(self->session, CALL_POINT));
	after = cost_on_first_cpu(self->session);
	EXPECT_EQ(VISITS, after.hits);
	EXPECT_GT(after.hook_ns, before.hook_ns);
	EXPECT_GT(after.sampler_ns, before.sampler_ns);
}

TEST_F(watched, a_rest_begins_by_itself_and_ends_the_experiment)
{
	session_begin_unpaced(self->session, 50);
	rest_after(self->session, 20 * MS, 0);
	EXPECT_TRUE(EVENTUALLY(is_resting(self->session)));
	EXPECT_FALSE(has_breakpoint(self->worker));
	EXPECT_EQ(ETIME, try_extend(self->session, SECOND));
}

TEST_F(watched, another_session_goes_on)
{
	struct worker *other = worker_new();
	int session = session_open_on(other);

	session_add_probe(session, progress, CODE_POINT);
	ASSERT_EQ(0, try_add_flagged_probe(session, SYS_getppid, CALL_POINT, COZ_PROBE_SYSCALL));
	rest_after(self->session, 0, 0);
	worker_call(self->worker, job_do_everything, 0);
	worker_call(other, job_do_everything, 0);
	EXPECT_EQ(0, session_visits(self->session, CODE_POINT));
	EXPECT_EQ(0, session_visits(self->session, CALL_POINT));
	EXPECT_EQ(VISITS, session_visits(session, CODE_POINT));
	EXPECT_EQ(VISITS, session_visits(session, CALL_POINT));
	EXPECT_GT(session_status(session).tally.samples, 0);
	close(session);
}

TEST_F(watched, a_latency_starts_afresh_unless_it_is_kept)
{
	uint64_t place = code_place(session_add_program(self->session), progress);

	ASSERT_EQ(0, try_add_flagged_probe(self->session, place, LATENCY_POINT, COZ_PROBE_BEGIN));
	rest_after(self->session, 0, 1 << LATENCY_POINT | 1 << CALL_POINT);
	worker_call(self->worker, job_do_everything, 0);
	rest_after(self->session, COZ_MAX_DEADLINE_NS, 0);
	EXPECT_EQ(VISITS, in_flight(self->session));
	EXPECT_EQ(VISITS, session_visits(self->session, CALL_POINT));
	rest_after(self->session, 0, 0);
	rest_after(self->session, COZ_MAX_DEADLINE_NS, 0);
	EXPECT_EQ(0, in_flight(self->session));
}

TEST_F(watched, a_request_that_ended_during_a_rest_does_not_overlap_the_next)
{
	uint64_t place = code_place(session_add_program(self->session), progress);
	struct coz_latency latency = { .point = LATENCY_POINT };

	ASSERT_EQ(0, try_add_flagged_probe(self->session, place, LATENCY_POINT, COZ_PROBE_BEGIN));
	worker_call(self->worker, job_visit, 1);
	rest_after(self->session, 0, 0);
	rest_after(self->session, COZ_MAX_DEADLINE_NS, 0);
	session_begin_unpaced(self->session, 0);
	worker_call(self->worker, job_visit, 1);
	session_end(self->session);
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_LATENCY, &latency));
	EXPECT_EQ(1, latency.window.arrivals);
	EXPECT_EQ(0, latency.window.unpaired);
}

TEST_F(watched, a_new_probe_is_judged_at_rest_and_then_taken_out)
{
	uint32_t object = session_add_program(self->session);

	rest_after(self->session, 0, 0);
	EXPECT_EQ(EOPNOTSUPP, try_add_probe(self->session, code_place(object, unprobeable), 3));
	session_add_probe(self->session, progress, 3);
	EXPECT_TRUE(EVENTUALLY(!has_breakpoint(self->worker)));
}

static long job_map_own_file(long unused __attribute__((unused)))
{
	return mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE, open("/proc/self/exe", O_RDONLY), 0) !=
	       MAP_FAILED;
}

TEST_F(watched, a_member_that_reads_its_own_file_is_counted_again_after_a_rest)
{
	ASSERT_TRUE(worker_call(self->worker, job_map_own_file, 0));
	rest_after(self->session, 0, 0);
	worker_call(self->worker, job_visit, VISITS);
	EXPECT_EQ(0, session_visits(self->session, CODE_POINT));
	rest_after(self->session, COZ_MAX_DEADLINE_NS, 0);
	worker_call(self->worker, job_visit, VISITS);
	EXPECT_EQ(VISITS, session_visits(self->session, CODE_POINT));
}

TEST(bad_requests_are_refused)
{
	struct coz_rest far = { .after_ns = COZ_MAX_DEADLINE_NS + 1 }, reserved = { .reserved = 1 };
	int session = session_open();
	struct coz_costs many = { .nr_cpus = session_info(session).nr_rings + 1 };
	struct coz_costs nowhere = { .nr_cpus = 1 };

	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_REST, &far));
	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_REST, &reserved));
	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_COSTS, &many));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_COSTS, &nowhere));
	EXPECT_FALSE(is_resting(session));
	close(session);
}

TEST_HARNESS_MAIN
