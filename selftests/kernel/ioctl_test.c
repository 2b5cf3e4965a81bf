// SPDX-License-Identifier: GPL-2.0
/* What the device accepts and what it refuses. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "session.h"
#include "support.h"

#define KTHREADD_PID	2

static const struct coz_experiment plain = { .deadline_ns = SECOND,
					     .window_point = COZ_NO_WINDOW_POINT };

/* Collects an accepted experiment, so that the next one can begin. */
static int try_begin(int session, struct coz_experiment experiment)
{
	int error = try_ioctl(session, COZ_IOC_BEGIN, &experiment);

	if (!error)
		session_end(session);
	return error;
}

#define TRY_BEGIN_WITH(session, field, value) ({			\
	struct coz_experiment changed = plain;				\
									\
	changed.field = (value);					\
	try_begin(session, changed);					\
})

static int try_ranges(int session, const struct coz_range *ranges, uint32_t count)
{
	struct coz_experiment experiment = plain;

	experiment.selector.ranges = (uintptr_t)ranges;
	experiment.selector.nr_ranges = count;
	return try_begin(session, experiment);
}

static int try_two_ranges(int session, int start, int end, int next_start, int next_end)
{
	struct coz_range ranges[] = {
		{ COZ_PLACE(1, start), COZ_PLACE(1, end) },
		{ COZ_PLACE(1, next_start), COZ_PLACE(1, next_end) },
	};

	return try_ranges(session, ranges, 2);
}

TEST(info_describes_the_rings_and_the_session)
{
	struct coz_info info = session_info(session_open());

	EXPECT_EQ(COZ_ABI_VERSION, info.abi_version);
	EXPECT_NE(0, info.session);
	EXPECT_NE(info.session, session_info(session_open()).session);
	EXPECT_GE(info.nr_rings, get_nprocs_conf());
	EXPECT_EQ(1, __builtin_popcount(info.ring_words));
	EXPECT_GE(info.ring_stride, sizeof(struct coz_ring) + info.ring_words * sizeof(uint64_t));
	EXPECT_GT(info.sample_period_ns, 0);
}

TEST(a_new_session_is_empty)
{
	int session = session_open();
	struct coz_status status, empty = {};

	memset(&status, 0xff, sizeof(status));
	ASSERT_EQ(0, try_ioctl(session, COZ_IOC_STATUS, &status));
	EXPECT_EQ(0, memcmp(&empty, &status, sizeof(status)));
	EXPECT_EQ(0, session_poll(session, 0));
}

TEST(sessions_are_limited)
{
	int last = -1;

	for (int i = 0; i < COZ_MAX_SESSIONS; i++)
		last = session_open();
	ASSERT_EQ(-1, open(COZ_DEVICE_PATH, O_RDWR));
	EXPECT_EQ(ENOSPC, errno);
	close(last);
	EXPECT_GE(open(COZ_DEVICE_PATH, O_RDWR), 0);
}

TEST(unknown_requests_are_refused)
{
	int session = session_open();
	struct coz_status room;

	EXPECT_EQ(ENOTTY, try_ioctl(session, _IO(COZ_IOC_MAGIC, 200), &room));
	EXPECT_EQ(ENOTTY, try_ioctl(session, _IOR(COZ_IOC_MAGIC, 0, char), &room));
	EXPECT_EQ(ENOTTY, try_ioctl(session, _IOR(COZ_IOC_MAGIC + 1, 0, struct coz_info), &room));
}

TEST(bad_pointers_are_refused)
{
	int session = session_open();

	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_INFO, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_STATUS, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_ADD_TARGET, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_ADD_OBJECT, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_OPEN_OBJECT, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_ADD_PROBE, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_BEGIN, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_SET_UNWIND, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_CLEAR_POINT, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_SHARE_COUNTERS, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_LATENCY, NULL));
	EXPECT_EQ(EFAULT, try_ranges(session, NULL, 1));
	session_begin_unpaced(session, 0);
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_EXTEND, NULL));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_END, NULL));
}

TEST(flags_and_reserved_fields_must_be_zero)
{
	int session = session_open(), fd = open("/proc/self/exe", O_RDONLY);
	uint32_t id = session_add_object(session, fd);
	pid_t pid = worker_new()->pid;
	struct coz_target targets[] = { { .pid = pid, .flags = 1 }, { .pid = pid, .reserved = 1 } };
	struct coz_object objects[] = { { id, fd, .flags = 1 }, { id, fd, .reserved = 1 } };
	struct coz_probe probe = { .place = COZ_PLACE(id, 0), .flags = COZ_PROBE_GO << 1 };

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_ADD_TARGET, &targets[i]));
		EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_ADD_OBJECT, &objects[i]));
		EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_OPEN_OBJECT, &objects[i]));
	}
	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_ADD_PROBE, &probe));
	EXPECT_EQ(EINVAL, TRY_BEGIN_WITH(session, flags, COZ_EXPERIMENT_LOCKSTEP << 1));
	EXPECT_EQ(EINVAL, TRY_BEGIN_WITH(session, selector.waits, 1));
	EXPECT_EQ(0, session_status(session).members);
}

TEST(a_target_is_another_live_user_process)
{
	struct worker *zombie = worker_new();
	int session = session_open();
	siginfo_t death;

	kill(zombie->pid, SIGKILL);
	ASSERT_EQ(0, waitid(P_PID, zombie->pid, &death, WEXITED | WNOWAIT));
	EXPECT_EQ(ESRCH, try_add_target(session, zombie->pid));
	EXPECT_EQ(ESRCH, try_add_target(session, INT_MAX));
	EXPECT_EQ(ESRCH, try_add_target(session, 0));
	EXPECT_EQ(ESRCH, try_add_target(session, -1));
	EXPECT_EQ(EINVAL, try_add_target(session, KTHREADD_PID));
	EXPECT_EQ(EINVAL, try_add_target(session, getpid()));
	EXPECT_EQ(0, session_status(session).members);
	EXPECT_EQ(0, session_poll(session, 0));
}

TEST(experiments_are_accepted_up_to_each_limit)
{
	int session = session_open();

	for (int past = 0; past <= 1; past++) {
		uint64_t time = COZ_MAX_DEADLINE_NS + past;
		int expected = past ? EINVAL : 0;

		EXPECT_EQ(expected, TRY_BEGIN_WITH(session, speedup, COZ_SPEEDUP_SCALE + past));
		EXPECT_EQ(expected,
			  TRY_BEGIN_WITH(session, window_point, COZ_MAX_POINTS - 1 + past));
		EXPECT_EQ(expected, TRY_BEGIN_WITH(session, warmup_ns, time));
		EXPECT_EQ(expected, TRY_BEGIN_WITH(session, length_ns, time));
		EXPECT_EQ(expected, TRY_BEGIN_WITH(session, deadline_ns, time));
	}
	session_begin_unpaced(session, 0);
	EXPECT_EQ(0, try_extend(session, COZ_MAX_DEADLINE_NS));
	EXPECT_EQ(EINVAL, try_extend(session, COZ_MAX_DEADLINE_NS + 1));
}

TEST(ranges_ascend_and_are_neither_empty_nor_overlapping)
{
	int session = session_open();

	session_add_program(session);
	EXPECT_EQ(0, try_two_ranges(session, 10, 20, 20, 30));
	EXPECT_EQ(EINVAL, try_two_ranges(session, 10, 20, 19, 30));
	EXPECT_EQ(EINVAL, try_two_ranges(session, 20, 30, 0, 10));
	EXPECT_EQ(EINVAL, try_two_ranges(session, 10, 10, 20, 30));
	EXPECT_EQ(EINVAL, try_two_ranges(session, 10, 20, 40, 30));
}

TEST(ranges_are_limited)
{
	static struct coz_range ranges[COZ_MAX_RANGES + 1];
	int session = session_open();
	uint32_t id = session_add_program(session);

	for (int i = 0; i <= COZ_MAX_RANGES; i++)
		ranges[i] = (struct coz_range){ COZ_PLACE(id, i), COZ_PLACE(id, i + 1) };
	EXPECT_EQ(0, try_ranges(session, ranges, COZ_MAX_RANGES));
	EXPECT_EQ(EINVAL, try_ranges(session, ranges, COZ_MAX_RANGES + 1));
	EXPECT_EQ(EINVAL, try_ranges(session, ranges, UINT32_MAX));
}

TEST(there_is_one_experiment_at_a_time)
{
	int session = session_open();
	struct coz_result result;

	EXPECT_EQ(ENOENT, try_ioctl(session, COZ_IOC_END, &result));
	EXPECT_EQ(ENOENT, try_extend(session, SECOND));
	session_begin_unpaced(session, 0);
	EXPECT_EQ(EBUSY, try_begin(session, plain));
	session_end(session);
	EXPECT_EQ(ENOENT, try_ioctl(session, COZ_IOC_END, &result));
	EXPECT_EQ(ENOENT, try_extend(session, SECOND));
	EXPECT_EQ(0, try_begin(session, plain));
}

TEST(nothing_but_the_rings_can_be_mapped)
{
	int session = session_open(), access = PROT_READ | PROT_WRITE;
	struct coz_info info = session_info(session);
	size_t size = (size_t)info.nr_rings * info.ring_stride;

	EXPECT_NE(MAP_FAILED, mmap(NULL, size, access, MAP_SHARED, session, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, size + getpagesize(), access, MAP_SHARED, session, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, access, MAP_SHARED, session, getpagesize()));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, access, MAP_PRIVATE, session, 0));
}

TEST_HARNESS_MAIN
