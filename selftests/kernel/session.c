// SPDX-License-Identifier: GPL-2.0
#include "session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "code.h"
#include "support.h"

int try_ioctl(int session, unsigned long request, void *argument)
{
	return ioctl(session, request, argument) ? errno : 0;
}

int try_add_target(int session, pid_t pid)
{
	struct coz_target target = { .pid = pid };

	return try_ioctl(session, COZ_IOC_ADD_TARGET, &target);
}

int try_add_flagged_probe(int session, uint64_t place, uint32_t point, uint32_t flags)
{
	struct coz_probe probe = { .place = place, .point = point, .flags = flags };

	return try_ioctl(session, COZ_IOC_ADD_PROBE, &probe);
}

int try_add_probe(int session, uint64_t place, uint32_t point)
{
	return try_add_flagged_probe(session, place, point, 0);
}

int try_clear_point(int session, uint32_t point)
{
	return try_ioctl(session, COZ_IOC_CLEAR_POINT, &point);
}

int try_extend(int session, uint64_t ns)
{
	return try_ioctl(session, COZ_IOC_EXTEND, &ns);
}

int session_open(void)
{
	int session = open(COZ_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	REQUIRE(session >= 0);
	return session;
}

int session_open_on(const struct worker *target)
{
	int session = session_open();

	session_add_target(session, target);
	return session;
}

struct coz_info session_info(int session)
{
	struct coz_info info;

	REQUIRE(ioctl(session, COZ_IOC_INFO, &info) == 0);
	return info;
}

struct coz_status session_status(int session)
{
	struct coz_status status;

	REQUIRE(ioctl(session, COZ_IOC_STATUS, &status) == 0);
	return status;
}

uint64_t session_visits(int session, uint32_t point)
{
	return session_status(session).tally.visits[point];
}

void session_follow_path(int session)
{
	uint32_t flags = COZ_READY_PATH;

	REQUIRE(ioctl(session, COZ_IOC_READY, &flags) == 0);
}

void session_add_target(int session, const struct worker *target)
{
	REQUIRE(try_add_target(session, target->pid) == 0);
}

uint32_t session_add_object(int session, int fd)
{
	struct coz_object object = { .fd = fd };

	REQUIRE(ioctl(session, COZ_IOC_ADD_OBJECT, &object) == 0);
	return object.id;
}

int session_open_object(int session, uint32_t id)
{
	struct coz_object object = { .id = id };

	REQUIRE(ioctl(session, COZ_IOC_OPEN_OBJECT, &object) == 0);
	return object.fd;
}

uint32_t session_add_program(int session)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	uint32_t id = session_add_object(session, fd);

	close(fd);
	return id;
}

void session_add_probe(int session, void (*function)(void), uint32_t point)
{
	uint64_t place = code_place(session_add_program(session), function);

	REQUIRE(try_add_probe(session, place, point) == 0);
}

void session_begin(int session, struct coz_experiment experiment)
{
	struct coz_range range = hot_range(session_add_program(session));

	experiment.selector.ranges = (uintptr_t)&range;
	experiment.selector.nr_ranges = 1;
	if (!experiment.deadline_ns)
		experiment.deadline_ns = COZ_MAX_DEADLINE_NS;
	REQUIRE(ioctl(session, COZ_IOC_BEGIN, &experiment) == 0);
}

static void begin_unpaced(int session, int speedup_percent, uint32_t flags)
{
	struct coz_experiment experiment = {
		.selector.waits = COZ_WAITS_OF_CALLS,
		.speedup = COZ_SPEEDUP_SCALE * speedup_percent / 100,
		.window_point = COZ_NO_WINDOW_POINT,
		.flags = flags,
	};

	session_begin(session, experiment);
}

void session_begin_unpaced(int session, int speedup_percent)
{
	begin_unpaced(session, speedup_percent, 0);
}

void session_begin_in_lockstep(int session, int speedup_percent)
{
	begin_unpaced(session, speedup_percent, COZ_EXPERIMENT_LOCKSTEP);
}

struct coz_result session_end(int session)
{
	struct coz_result result;

	REQUIRE(ioctl(session, COZ_IOC_END, &result) == 0);
	return result;
}

int session_poll(int session, int64_t timeout_ns)
{
	struct pollfd watch = { .fd = session, .events = POLLIN };

	REQUIRE(poll(&watch, 1, timeout_ns / MS) >= 0);
	return watch.revents;
}
