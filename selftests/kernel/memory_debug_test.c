// SPDX-License-Identifier: GPL-2.0
/* Every allocation made on the module's behalf fails in turn. The kernel's checkers do the rest. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/syscall.h>

#include "chance.h"
#include "code.h"
#include "domains.h"
#include "family.h"
#include "session.h"
#include "support.h"

/* Where x86-64 keeps modules. This kernel has no other than ours. */
#define MODULES_START	"0xffffffffa0000000"
#define MODULES_END	"0xffffffffff000000"
#define LOG_LEVEL	"/proc/sys/kernel/printk"
#define NEVER		1000000
/* Unless $ROUNDS allows more, as in the soak, a seeded choice of about this many fail. */
#define USUAL_FAILURES	12

static struct worker *target;
static int program;

static void set_both(const char *knob, const char *value)
{
	static const char *const allocators[] = { "failslab", "fail_page_alloc" };
	char path[128];

	for (size_t i = 0; i < ARRAY_SIZE(allocators); i++) {
		snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", allocators[i], knob);
		write_text(path, value);
	}
}

/* Makes the caller's @nth allocation from now fail. Gives how many the last had yet to go. */
static long job_fail_nth(long nth)
{
	long left = read_number("/proc/thread-self/fail-nth");

	write_number("/proc/thread-self/fail-nth", nth);
	return left;
}

/* Gives how many allocations @attempt makes. It may fail, but only for lack of memory. */
static long fail_each(int (*attempt)(void))
{
	long count, stride;

	job_fail_nth(NEVER);
	REQUIRE(attempt() == 0);
	count = NEVER - job_fail_nth(0);
	stride = 1 + count / rounds_or(USUAL_FAILURES);
	for (long nth = 1 + chance_below(stride); nth <= count; nth += stride) {
		job_fail_nth(nth);
		errno = attempt();
		REQUIRE(!errno || errno == ENOMEM);
		job_fail_nth(0);
	}
	REQUIRE(attempt() == 0);
	printf("# %ld allocations, failed in strides of %ld\n", count, stride);
	return count;
}

static int reload(void)
{
	try_unload();
	return try_load();
}

static int open_and_map(void)
{
	int session = open(COZ_DEVICE_PATH, O_RDWR), error = 0;
	struct coz_info info;
	size_t size;
	void *rings;

	if (session < 0)
		return errno;
	info = session_info(session);
	size = (size_t)info.nr_rings * info.ring_stride;
	rings = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, session, 0);
	if (rings == MAP_FAILED)
		error = errno;
	else
		munmap(rings, size);
	close(session);
	return error;
}

/* Opening has a test of its own, and is left out of the count. */
static int open_unfailing(void)
{
	long left = job_fail_nth(0);
	int session = session_open();

	job_fail_nth(left);
	return session;
}

static int add_probes(int session, uint32_t object)
{
	static uint64_t counters[COZ_COUNTER_WORDS] __attribute((aligned(4096)));
	uint64_t page = (uintptr_t)counters;
	struct coz_probe probes[] = {
		{ .place = code_place(object, progress), .flags = COZ_PROBE_BEGIN },
		{ .place = code_place(object, stepped_progress), .flags = COZ_PROBE_END },
		{ .place = SYS_getppid, .point = 1, .flags = COZ_PROBE_SYSCALL },
		{ .point = 2, .flags = COZ_PROBE_COUNTER },
	};
	int error = try_ioctl(session, COZ_IOC_SHARE_COUNTERS, &page);

	for (size_t i = 0; i < ARRAY_SIZE(probes) && !error; i++)
		error = try_ioctl(session, COZ_IOC_ADD_PROBE, &probes[i]);
	return error;
}

static int experiment_on(int session, uint32_t object)
{
	struct coz_unwind_row row = { .rule = COZ_FRAME_OUTERMOST };
	struct coz_unwind unwind = { .rows = (uintptr_t)&row, .nr_rows = 1, .object = object };
	struct coz_experiment experiment = { .deadline_ns = SECOND,
					     .window_point = COZ_NO_WINDOW_POINT };
	pid_t pid;
	struct coz_processes processes = { .pids = (uintptr_t)&pid, .room = 1 };
	struct coz_latency latency = {};
	struct coz_result result;
	uint32_t flags = 0;

	return try_ioctl(session, COZ_IOC_SET_UNWIND, &unwind) ?:
	       try_ioctl(session, COZ_IOC_TRACE, &flags) ?:
	       try_ioctl(session, COZ_IOC_BEGIN, &experiment) ?:
	       try_ioctl(session, COZ_IOC_END, &result) ?:
	       try_ioctl(session, COZ_IOC_LATENCY, &latency) ?:
	       try_ioctl(session, COZ_IOC_PROCESSES, &processes) ?: try_clear_point(session, 1);
}

static int reopen(int session, struct coz_object object)
{
	int error = try_ioctl(session, COZ_IOC_OPEN_OBJECT, &object);

	return error ?: close(object.fd);
}

static int whole_session(void)
{
	struct coz_object object = { .fd = program };
	int session = open_unfailing();
	int error = try_ioctl(session, COZ_IOC_ADD_OBJECT, &object) ?: reopen(session, object) ?:
		    add_probes(session, object.id) ?: try_add_target(session, target->pid) ?:
		    experiment_on(session, object.id);

	close(session);
	REQUIRE(worker_call(target, job_visit, 1) == 0);
	return error;
}

static int set_domain(void)
{
	struct coz_domain domain = domain_of(OUTER, FILTERS(NOT_NAME("none"), NOT_PID(1)));
	int session = open_unfailing();
	int error = try_ioctl(session, COZ_IOC_SET_DOMAIN, &domain);

	close(domain.cgroup);
	close(session);
	return error;
}

static int ask_netlink(void)
{
	static struct family family;
	int session = open_unfailing(), error;
	uint32_t number = session_info(session).session;

	if (!family.socket)
		family_connect(&family);
	error = family_request(&family, COZ_CMD_GET_MODULE) ?:
		family_request_on(&family, COZ_CMD_GET_SESSION, number) ?:
		family_request_on(&family, COZ_CMD_STOP, number);
	close(session);
	return error == -NLE_NOMEM ? ENOMEM : -error;
}

/* Linux 6.12 leaks a cache's name if this fails, which is none of the module's doing. */
static void spare_sysfs_slab_add(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[256], address[32];
	int found = 0;

	while (found < 2 && fgets(line, sizeof(line), symbols)) {
		if (!found && !strstr(line, " sysfs_slab_add\n"))
			continue;
		snprintf(address, sizeof(address), "0x%.16s", line);
		set_both(found++ ? "reject-end" : "reject-start", address);
	}
	REQUIRE(found == 2);
	fclose(symbols);
}

FIXTURE(starved) {
};

FIXTURE_SETUP(starved)
{
	/* A failed vmalloc() prints a stack, which would pass for a fault. Errors still show. */
	write_text(LOG_LEVEL, "4");
	set_both("verbose", "0");
	set_both("ignore-gfp-wait", "N");
	set_both("require-start", MODULES_START);
	set_both("require-end", MODULES_END);
	write_text("/sys/kernel/debug/fail_page_alloc/min-order", "0");
	write_text("/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem", "N");
	chance_start(0);
	cgroups_create();
	target = worker_new_in(OUTER);
	worker_new_thread(target);
	program = open("/proc/self/exe", O_RDONLY);
}

FIXTURE_TEARDOWN_PARENT(starved)
{
	write_text(LOG_LEVEL, "5");
	cgroups_remove();
	/* Lockdep's reports are warnings too, but it switches itself off after one. */
	REQUIRE(system("grep -q 'debug_locks: *1' /proc/lockdep_stats") == 0);
}

TEST_F_TIMEOUT(starved, loading, 600)
{
	spare_sysfs_slab_add();
	EXPECT_GT(fail_each(reload), 1);
}

TEST_F_TIMEOUT(starved, opening, 600)
{
	EXPECT_GT(fail_each(open_and_map), 3);
}

TEST_F_TIMEOUT(starved, a_whole_session, 600)
{
	EXPECT_GT(fail_each(whole_session), 10);
}

TEST_F_TIMEOUT(starved, a_domain, 600)
{
	EXPECT_GT(fail_each(set_domain), 2);
}

TEST_F_TIMEOUT(starved, netlink, 600)
{
	EXPECT_GT(fail_each(ask_netlink), 2);
}

TEST_F(starved, a_child_that_cannot_join_is_counted_and_runs)
{
	int session = session_open_on(target);
	struct worker *child;

	worker_call(target, job_fail_nth, 1);
	child = worker_new_child(target);
	EXPECT_EQ(0, worker_call(child, job_visit, 1));
	EXPECT_EQ(1, session_status(session).missed_members);
	EXPECT_EQ(2, session_status(session).members);
}

TEST_HARNESS_MAIN
