// SPDX-License-Identifier: GPL-2.0
#include "requests.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "chance.h"
#include "code.h"
#include "session.h"
#include "support.h"

#define PAGE		4096
#define KERNEL_ADDRESS	0xffffffff81000000
#define KTHREADD	2

union argument {
	struct coz_target target;
	struct coz_object object;
	struct coz_probe probe;
	struct coz_experiment experiment;
	struct coz_amendment amendment;
	struct coz_space space;
	struct coz_unwind unwind;
	struct coz_latency latency;
	struct coz_domain domain;
	struct coz_processes processes;
	struct coz_outcome outcome;
	struct coz_idle_objects idle;
	struct coz_rest rest;
	struct coz_costs costs;
	struct coz_kernel_symbol symbol;
	struct coz_cgroup_quota quota;
	uint64_t number;
};

/* What an argument points to: a page between two that fault. */
union array {
	struct coz_range ranges[2];
	struct coz_unwind_row rows[2];
	struct coz_filter filters[2];
	struct coz_alias aliases[2];
	char bytes[PAGE];
};

static const unsigned long commands[NR_REQUESTS] = {
	COZ_IOC_INFO, COZ_IOC_STATUS, COZ_IOC_ADD_TARGET, COZ_IOC_ADD_OBJECT, COZ_IOC_OPEN_OBJECT,
	COZ_IOC_ADD_PROBE, COZ_IOC_BEGIN, COZ_IOC_EXTEND, COZ_IOC_END, COZ_IOC_SET_UNWIND,
	COZ_IOC_CLEAR_POINT, COZ_IOC_SHARE_COUNTERS, COZ_IOC_LATENCY, COZ_IOC_SET_DOMAIN,
	COZ_IOC_PROCESSES, COZ_IOC_READY, COZ_IOC_SET_OUTCOME, COZ_IOC_TRACE,
	COZ_IOC_IDLE_OBJECTS, COZ_IOC_RELEASE_OBJECT, COZ_IOC_LISTEN,
	COZ_IOC_REST, COZ_IOC_COSTS, COZ_IOC_KERNEL_SYMBOL, COZ_IOC_NAME_QUOTA, COZ_IOC_AMEND,
	COZ_IOC_ADD_SPACE,
};

uint64_t odd_number(void)
{
	return one_in(2) ? chance_below(4) : (2ULL << chance_below(64)) + chance_below(3) - 1;
}

void damage(void *bytes, size_t size)
{
	do {
		uint64_t value = one_in(4) ? chance_word() : odd_number();
		size_t width = 1 << chance_below(4);

		if (width <= size)
			memcpy((char *)bytes + chance_below(size / width) * width, &value, width);
	} while (one_in(3));
}

static union array *own_array(void)
{
	static __thread union array *array;

	if (!array) {
		array = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		REQUIRE(array != MAP_FAILED && !mprotect(++array, PAGE, PROT_READ | PROT_WRITE));
	}
	return array;
}

/* Unlike the program, it can be forgotten. */
static int unmapped_file(void)
{
	static __thread int fd;

	if (!fd) {
		fd = memfd_create("unmapped", MFD_CLOEXEC);
		REQUIRE(fd > 0 && !ftruncate(fd, 1 << 20));
	}
	return fd;
}

static uint64_t pointer_to(void *good)
{
	uint64_t bad[] = { 0, KERNEL_ADDRESS, -PAGE, (uintptr_t)(own_array() + 1) - 4 };

	return one_in(16) ? bad[chance_below(4)] : (uintptr_t)good;
}

static struct coz_probe some_probe(uint32_t object)
{
	struct coz_probe probe = { .point = chance_below(4), .flags = chance_below(3) };

	/* Setting one up takes a thousand times as long as another request. */
	if (!one_in(4))
		probe.flags = chance_below(32);
	if (probe.flags & (COZ_PROBE_SYSCALL | COZ_PROBE_COUNTER))
		probe.place = one_in(2) ? SYS_wait4 : 0;
	else
		probe.place = code_place(object, one_in(2) ? progress : stepped_progress);
	return probe;
}

static struct coz_selector some_selector(void)
{
	struct coz_selector selector = { .nr_ranges = 1 };

	if (one_in(2))
		return selector;
	if (one_in(8))
		return (struct coz_selector){ .flags = COZ_SELECT_ANY_CODE | COZ_SELECT_ONLY_WAITS,
					      .waits = 1 << COZ_WAIT_CPU };
	selector.nr_ranges = chance_below(3);
	selector.nr_callers = chance_below(3);
	selector.nr_callees = chance_below(3);
	selector.nr_spins = chance_below(3);
	selector.flags = chance_below(2 * COZ_SELECT_ONLY_WAITS);
	if (one_in(2))
		selector.waits = chance_below(1 << COZ_NR_WAITS) & COZ_WAITS_OF_CALLS;
	if (selector.waits && !one_in(8))
		selector.flags &= ~(COZ_SELECT_IN_KERNEL | COZ_SELECT_PROCESS);
	if (selector.flags & COZ_SELECT_SYSCALL)
		selector.syscall = SYS_wait4;
	if (selector.flags & COZ_SELECT_PROCESS)
		strcpy(selector.process, "*u%z*");
	return selector;
}

static uint32_t some_experiment_flags(void)
{
	return (one_in(4) ? COZ_EXPERIMENT_SLOWDOWN : 0) | (one_in(3) ? COZ_EXPERIMENT_LOCKSTEP : 0);
}

static void fill(unsigned long command, union argument *arg, union array *array)
{
	uint32_t object = 1 + chance_below(2);

	switch (command) {
	case COZ_IOC_OPEN_OBJECT:
		arg->object.id = object;
		break;
	case COZ_IOC_RELEASE_OBJECT:
		arg->object = (struct coz_object){ .id = 1 + chance_below(4), .flags = one_in(2) };
		break;
	case COZ_IOC_IDLE_OBJECTS:
		arg->idle.room = chance_below(4);
		break;
	case COZ_IOC_ADD_PROBE:
		arg->probe = some_probe(object);
		break;
	case COZ_IOC_BEGIN:
		array->ranges[0] = hot_range(object);
		array->ranges[1].start = COZ_PLACE(COZ_OBJECT_KERNEL, 0);
		array->ranges[1].end = COZ_PLACE(COZ_OBJECT_KERNEL, COZ_KERNEL_ANCHOR_OFFSET);
		arg->experiment = (struct coz_experiment){
			.selector = some_selector(),
			.speedup = chance_below(COZ_SPEEDUP_SCALE + 1),
			.length_ns = MS, .deadline_ns = SECOND, .flags = some_experiment_flags(),
			.quota_period_ns = one_in(2) ? 0 : odd_number(),
			.critical_quotas = one_in(2) ? 0 : odd_number() << 1,
			.window_point = one_in(2) ? COZ_NO_WINDOW_POINT : chance_below(4),
		};
		break;
	case COZ_IOC_AMEND:
		array->ranges[0] = hot_range(object);
		arg->amendment.nr_spins = one_in(2);
		arg->amendment.flags = some_experiment_flags();
		break;
	case COZ_IOC_ADD_SPACE:
		array->aliases[0] = (struct coz_alias){ PAGE, odd_number(), hot_range(object).start };
		arg->space.nr_aliases = chance_below(3);
		arg->space.pid = one_in(2) ? getpid() : (pid_t)odd_number();
		break;
	case COZ_IOC_SET_UNWIND:
		array->rows[0] = (struct coz_unwind_row){
			.base_offset = odd_number(), .fp_offset = odd_number(),
			.rule = chance_below(COZ_FRAME_OUTERMOST), .reg = chance_below(8),
			.return_offset = one_in(2) ? -8 : (int16_t)odd_number(),
			.return_rule = one_in(4) * chance_below(3),
			.return_reg = chance_below(COZ_UNWIND_REGISTERS),
		};
		arg->unwind = (struct coz_unwind){ .nr_rows = 1, .object = object };
		break;
	case COZ_IOC_SET_DOMAIN:
		array->filters[0] = (struct coz_filter){ .pattern = "*u%z*" };
		arg->domain.nr_filters = one_in(2);
		break;
	case COZ_IOC_REST:
		arg->rest.after_ns = one_in(4) ? 0 : chance_below(SECOND);
		break;
	case COZ_IOC_COSTS:
		arg->costs.nr_cpus = chance_below(4);
		break;
	case COZ_IOC_NAME_QUOTA:
		/* The root has the id 1, and all members are under it. */
		arg->quota = (struct coz_cgroup_quota){ chance_below(100), chance_below(SECOND) };
		break;
	case COZ_IOC_KERNEL_SYMBOL:
		arg->symbol.place = COZ_PLACE(COZ_OBJECT_KERNEL, COZ_KERNEL_ANCHOR_OFFSET) +
				    (int32_t)chance_word() / (1 << chance_below(16));
		break;
	case COZ_IOC_EXTEND:
		arg->number = chance_below(SECOND);
		break;
	case COZ_IOC_CLEAR_POINT:
		arg->number = chance_below(2 * COZ_MAX_POINTS);
		break;
	case COZ_IOC_LATENCY:
	case COZ_IOC_READY:
	case COZ_IOC_TRACE:
		arg->number = chance_below(4);
		break;
	}
}

/* After the damage, which could otherwise name an innocent process, or our own memory. */
static void aim(const struct request_world *world, unsigned long command, union argument *arg)
{
	pid_t others[] = { 0, -1, KTHREADD, INT32_MAX, getpid() };
	int descriptors[] = { -2, INT32_MAX, STDIN_FILENO, world->cgroup, world->program };
	uint64_t array = pointer_to(own_array());

	switch (command) {
	case COZ_IOC_ADD_TARGET:
		arg->target.pid = one_in(4) ? world->member : others[chance_below(5)];
		break;
	case COZ_IOC_ADD_OBJECT:
		arg->object.fd = one_in(4) ? unmapped_file() : descriptors[chance_below(5)];
		break;
	case COZ_IOC_SET_DOMAIN:
		arg->domain.cgroup = descriptors[one_in(2) ? 3 : chance_below(5)];
		arg->domain.filters = array;
		break;
	case COZ_IOC_BEGIN:
		arg->experiment.selector.ranges = array;
		arg->experiment.selector.callers = pointer_to(own_array());
		arg->experiment.selector.callees = pointer_to(own_array());
		arg->experiment.selector.spins = pointer_to(own_array());
		break;
	case COZ_IOC_AMEND:
	case COZ_IOC_ADD_SPACE:
	case COZ_IOC_SET_UNWIND:
	case COZ_IOC_SHARE_COUNTERS:
	case COZ_IOC_PROCESSES:
	case COZ_IOC_IDLE_OBJECTS:
	case COZ_IOC_COSTS:
		arg->number = array;	/* the pointer comes first in each */
		break;
	case COZ_IOC_LISTEN:
		/* No socket has this port: pids are lower, and the kernel's own choices negative. */
		arg->number = one_in(4) ? 0 : INT32_MAX;
		break;
	}
}

bool request_send(const struct request_world *world, int session, unsigned int kind)
{
	unsigned long command = commands[kind];
	union array *array = own_array();
	union argument arg = {};
	void *pointer = (void *)pointer_to(&arg);
	int error;

	fill(command, &arg, array);
	if (one_in(2))
		damage(&arg, _IOC_SIZE(command));
	if (one_in(4))
		damage(array, sizeof(array->filters));
	aim(world, command, &arg);
	/* The size, the direction or the number; never the type, which is what makes it ours. */
	if (one_in(50))
		command ^= 1UL << (one_in(4) ? 5 + chance_below(3) : 16 + chance_below(16));

	error = try_ioctl(session, command, pointer);
	if (!error && command == COZ_IOC_OPEN_OBJECT)
		close(arg.object.fd);
	/* The kernel's private codes, from 512 up, must not get out. */
	errno = error;
	REQUIRE(error < EHWPOISON);
	return !error;
}
