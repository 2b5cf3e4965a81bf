// SPDX-License-Identifier: GPL-2.0
#include "kernel/device.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/collector.h"
#include "kernel/refusal.h"

#define SPARE_PIDS	256
#define SPARE_OBJECTS	64
#define NAME_BYTES	15

struct device {
	int fd;
	struct coz_info info;
	char *rings;
	char *event_rings;
	struct collector *collector;
};

static bool explain_open(int cause, GError **err)
{
	if (cause == ENOENT && g_file_test("/sys/module/coz", G_FILE_TEST_EXISTS))
		return error_set(err, ERROR_FAILED, REFUSAL_NO_DEVICE);
	if (cause == ENOENT || cause == ENODEV || cause == ENXIO)
		return refusal_no_module(err);
	if (cause == EACCES || cause == EPERM)
		return refusal_no_permission(err);
	if (cause == ENOSPC)
		return error_set(err, ERROR_FAILED,
				 "all %d sessions are in use\nList them with: cozctl status",
				 COZ_MAX_SESSIONS);
	return error_set(err, ERROR_FAILED, "can't open " COZ_DEVICE_PATH ": %s",
			 g_strerror(cause));
}

/* 0, or the error number. */
static int request(const struct device *device, unsigned long command, const void *argument)
{
	while (ioctl(device->fd, command, argument) < 0)
		if (errno != EINTR)
			return errno;
	return 0;
}

static bool check(int cause, const char *action, GError **err)
{
	return !cause || error_set(err, ERROR_FAILED, "the module could not %s: %s", action,
				   g_strerror(cause));
}

static size_t rings_size(const struct device *device)
{
	return (size_t)device->info.nr_rings * device->info.ring_stride;
}

static bool map_rings(const struct device *device, size_t offset, char **rings, GError **err)
{
	void *mapped = mmap(NULL, rings_size(device), PROT_READ | PROT_WRITE, MAP_SHARED, device->fd,
			    (off_t)offset);

	if (mapped == MAP_FAILED)
		return check(errno, "map its rings", err);
	*rings = mapped;
	return true;
}

static bool set_up(struct device *device, GError **err)
{
	if (!check(request(device, COZ_IOC_INFO, &device->info), "describe itself", err))
		return false;
	if (device->info.abi_version != COZ_ABI_VERSION)
		return refusal_other_abi(err, device->info.abi_version);
	if (map_rings(device, 0, &device->rings, err))
		device->collector = collector_new(&device->info, device->rings, err);
	return device->collector;
}

struct device *device_open(GError **err)
{
	int fd = open(COZ_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	struct device *device;

	if (fd < 0) {
		explain_open(errno, err);
		return NULL;
	}
	device = g_new0(struct device, 1);
	device->fd = fd;
	if (set_up(device, err))
		return device;
	device_close(device);
	return NULL;
}

void device_close(struct device *device)
{
	if (!device)
		return;
	g_clear_pointer(&device->collector, collector_free);
	if (device->rings)
		munmap(device->rings, rings_size(device));
	if (device->event_rings)
		munmap(device->event_rings, rings_size(device));
	close(device->fd);
	g_free(device);
}

int device_fd(const struct device *device)
{
	return device->fd;
}

const struct coz_info *device_info(const struct device *device)
{
	return &device->info;
}

bool device_add_target(struct device *device, pid_t pid, GError **err)
{
	struct coz_target target = { .pid = pid };
	int cause = request(device, COZ_IOC_ADD_TARGET, &target);

	if (cause == ESRCH)
		return error_set(err, ERROR_NOT_FOUND,
				 "no such process: %d\nFind its pid with: pgrep -a NAME", pid);
	if (cause == EINVAL)
		return error_set(err, ERROR_FAILED,
				 "process %d is a kernel thread or cozctl itself\n"
				 "Find the program's pid with: pgrep -a NAME", pid);
	if (cause == EBUSY)
		return error_set(err, ERROR_BUSY,
				 "process %d is already being profiled, by session %u\n"
				 "Find that session's agent with: cozctl status",
				 pid, target.rival);
	return check(cause, "attach to the process", err);
}

bool device_set_domain(struct device *device, int cgroup, const GArray *filters, GError **err)
{
	struct coz_domain domain = {
		.filters = (uintptr_t)filters->data,
		.nr_filters = filters->len,
		.cgroup = cgroup,
	};
	int cause = request(device, COZ_IOC_SET_DOMAIN, &domain);

	if (cause == EBUSY)
		return error_set(err, ERROR_BUSY,
				 "these processes overlap those being profiled by session %u\n"
				 "Narrow them with --comm or --exclude, or end it: cozctl stop %u",
				 domain.rival, domain.rival);
	if (cause == ESRCH)
		return error_set(err, ERROR_NOT_FOUND,
				 "--exclude names a process that has exited\n"
				 "Find its pid with: pgrep -a NAME");
	if (cause == EOPNOTSUPP)
		return error_set(err, ERROR_FAILED,
				 "this kernel has no cgroups\n"
				 "Name the processes instead: cozctl attach PID...");
	if (cause == ENOSPC)
		return error_set(err, ERROR_FAILED,
				 "these processes have more than %d threads\n"
				 "Narrow them with --cgroup, --comm or --exclude", COZ_MAX_MEMBERS);
	return check(cause, "attach to the processes", err);
}

GArray *device_processes(struct device *device, GError **err)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct coz_processes list = { 0 };

	do {
		list.room = MIN(2 * list.count + SPARE_PIDS, COZ_MAX_MEMBERS);
		list.pids = (uintptr_t)g_array_set_size(pids, list.room)->data;
		if (!check(request(device, COZ_IOC_PROCESSES, &list), "list the processes", err))
			return NULL;
	} while (list.count > list.room);
	return g_array_set_size(g_steal_pointer(&pids), list.count);
}

bool device_ready(struct device *device, bool deferred, GError **err)
{
	uint32_t flags = COZ_READY_PATH | (deferred ? COZ_READY_DEFERRED : 0);

	return check(request(device, COZ_IOC_READY, &flags), "get the session ready", err);
}

bool device_set_outcome(struct device *device, const struct coz_outcome *outcome, GError **err)
{
	return check(request(device, COZ_IOC_SET_OUTCOME, outcome), "take the outcome", err);
}

bool device_add_object(struct device *device, int fd, uint32_t *id, GError **err)
{
	struct coz_object object = { .fd = fd };
	int cause = request(device, COZ_IOC_ADD_OBJECT, &object);

	*id = object.id;
	return check(cause, "take another executable file", err);
}

int device_open_object(struct device *device, uint32_t id, GError **err)
{
	struct coz_object object = { .id = id };

	if (!check(request(device, COZ_IOC_OPEN_OBJECT, &object), "open a sampled file", err))
		return -1;
	return object.fd;
}

uint32_t device_add_space(struct device *device, pid_t pid, const GArray *aliases)
{
	struct coz_space space = {
		.aliases = (uintptr_t)aliases->data,
		.nr_aliases = aliases->len,
		.pid = pid,
	};

	return check(request(device, COZ_IOC_ADD_SPACE, &space), "add a space", NULL) ? space.id : 0;
}

bool device_idle_objects(struct device *device, GArray *idle, GError **err)
{
	struct coz_idle_objects list = { .count = idle->len };

	do {
		list.room = MIN(2 * list.count + SPARE_OBJECTS, COZ_MAX_OBJECTS);
		list.objects = (uintptr_t)g_array_set_size(idle, list.room)->data;
		if (!check(request(device, COZ_IOC_IDLE_OBJECTS, &list), "list idle files", err))
			return false;
	} while (list.count > list.room);
	g_array_set_size(idle, list.count);
	return true;
}

bool device_release_object(struct device *device, uint32_t id, uint32_t flags)
{
	struct coz_object object = { .id = id, .flags = flags };

	return !request(device, COZ_IOC_RELEASE_OBJECT, &object);
}

bool device_listen(struct device *device, uint32_t port, GError **err)
{
	return check(request(device, COZ_IOC_LISTEN, &port), "send its events", err);
}

bool device_add_probe(struct device *device, const struct coz_probe *probe, GError **err)
{
	int cause = request(device, COZ_IOC_ADD_PROBE, probe);
	bool on_code = !(probe->flags & (COZ_PROBE_SYSCALL | COZ_PROBE_COUNTER));

	if (cause == ESTALE)
		return error_set(err, ERROR_STALE,
				 "its file was written over, and a session still probes the old contents\n"
				 "Find that session with: cozctl status");
	if (cause == EOPNOTSUPP && on_code)
		return error_set(err, ERROR_UNPROBEABLE,
				 "the kernel can't probe its first instruction\n"
				 "Name a neighbouring line with: -p FILE:LINE");
	if (cause == EOPNOTSUPP)
		return error_set(err, ERROR_FAILED,
				 "the kernel can't trace system calls\n"
				 "Name libc's function instead, as in: -p libc:write");
	if (cause == ENOSPC)
		return error_set(err, ERROR_FAILED,
				 "the points need more than %d probes\n"
				 "Name fewer, or code that is inlined less often",
				 on_code ? COZ_MAX_PROBES : COZ_MAX_NUMBERED_PROBES);
	return cause == EEXIST || check(cause, "set a probe", err);
}

bool device_check_not_stopped(const struct device *device, GError **err)
{
	struct pollfd watched = { .fd = device->fd, .events = POLLPRI };

	poll(&watched, 1, 0);
	return !(watched.revents & POLLPRI) ||
	       error_set(err, ERROR_CANCELLED, "session %u was stopped before it had a result",
			 device->info.session);
}

bool device_clear_point(struct device *device, uint32_t point, GError **err)
{
	return check(request(device, COZ_IOC_CLEAR_POINT, &point), "remove a probe", err);
}

bool device_share_counters(struct device *device, const void *page, GError **err)
{
	uint64_t address = (uintptr_t)page;

	return check(request(device, COZ_IOC_SHARE_COUNTERS, &address), "share counters", err);
}

bool device_latency(struct device *device, uint32_t point, struct coz_latency *latency,
		    GError **err)
{
	int cause;

	*latency = (struct coz_latency){ .point = point };
	cause = request(device, COZ_IOC_LATENCY, latency);
	/* A point whose probes are still to come has had no requests. */
	return cause == ENOENT || check(cause, "give a point's latency", err);
}

bool device_set_edge_rule(struct device *device, uint32_t point, struct coz_edge_rule rule,
			  GError **err)
{
	struct coz_latency latency = { .point = point, .rule = rule };

	return check(request(device, COZ_IOC_LATENCY, &latency), "wait for long requests", err);
}

bool device_set_unwind(struct device *device, uint32_t id, const GArray *rows, GError **err)
{
	struct coz_unwind unwind = {
		.rows = (uintptr_t)rows->data,
		.nr_rows = rows->len,
		.object = id,
	};

	return check(request(device, COZ_IOC_SET_UNWIND, &unwind), "take an unwind table", err);
}

static bool set_process(struct coz_selector *request, const char *pattern, GError **err)
{
	size_t length = g_strlcpy(request->process, pattern, sizeof(request->process));

	/* The module cuts a plain name short anyway. */
	return length < sizeof(request->process) || strcspn(pattern, "*%") >= NAME_BYTES ||
	       error_set(err, ERROR_USAGE,
			 "the pattern '%s' is longer than %zu bytes\n"
			 "Shorten it: only the first %d bytes of a process's name are known",
			 pattern, sizeof(request->process) - 1, NAME_BYTES);
}

static bool set_selector(struct coz_selector *request, const struct selector *selector,
			 GError **err)
{
	bool has_syscall = selector->syscall != SELECTOR_ANY_SYSCALL;
	unsigned int pieces = MAX(selector->callers->len, selector->callees->len);

	pieces = MAX(pieces, selector->ranges->len);
	if (pieces > COZ_MAX_RANGES)
		return error_set(err, ERROR_FAILED,
				 "the code to speed up is in %u pieces, and the limit is %d\n"
				 "Name a smaller part of it", pieces, COZ_MAX_RANGES);
	*request = (struct coz_selector){
		.ranges = (uintptr_t)selector->ranges->data,
		.callers = (uintptr_t)selector->callers->data,
		.callees = (uintptr_t)selector->callees->data,
		.spins = selector->spins ? (uintptr_t)selector->spins->data : 0,
		.nr_ranges = selector->ranges->len,
		.nr_callers = selector->callers->len,
		.nr_callees = selector->callees->len,
		.nr_spins = selector->spins ? selector->spins->len : 0,
		.flags = (selector->any_code ? COZ_SELECT_ANY_CODE : 0) |
			 (selector->no_callbacks ? COZ_SELECT_NO_CALLBACKS : 0) |
			 (selector->in_kernel ? COZ_SELECT_IN_KERNEL : 0) |
			 (selector->only_waits ? COZ_SELECT_ONLY_WAITS : 0) |
			 (has_syscall ? COZ_SELECT_SYSCALL : 0) |
			 (selector->process ? COZ_SELECT_PROCESS : 0),
		.syscall = has_syscall ? selector->syscall : 0,
		.waits = selector->waits,
	};
	return !selector->process || set_process(request, selector->process, err);
}

bool device_begin(struct device *device, const struct coz_experiment *experiment,
		  const struct selector *selector, GError **err)
{
	struct coz_experiment whole = *experiment;

	whole.selector = (struct coz_selector){ 0 };
	return (!selector || set_selector(&whole.selector, selector, err)) &&
	       check(request(device, COZ_IOC_BEGIN, &whole), "begin an experiment", err);
}

bool device_extend(struct device *device, uint64_t deadline_ns, GError **err)
{
	int cause = request(device, COZ_IOC_EXTEND, &deadline_ns);

	return cause == ETIME || check(cause, "extend an experiment", err);
}

bool device_amend(struct device *device, const GArray *spins, bool in_lockstep, GError **err)
{
	struct coz_amendment amendment = {
		.spins = (uintptr_t)spins->data,
		.nr_spins = spins->len,
		.flags = in_lockstep ? COZ_EXPERIMENT_LOCKSTEP : 0,
	};

	return check(request(device, COZ_IOC_AMEND, &amendment), "amend an experiment", err);
}

bool device_name_quota(struct device *device, const struct coz_cgroup_quota *quota, GError **err)
{
	int cause = request(device, COZ_IOC_NAME_QUOTA, quota);

	return cause == ENOSPC || check(cause, "take a cgroup's quota", err);
}

bool device_end(struct device *device, struct coz_result *result, GError **err)
{
	*result = (struct coz_result){ 0 };
	return check(request(device, COZ_IOC_END, result), "end an experiment", err);
}

bool device_status(struct device *device, struct coz_status *status, GError **err)
{
	return check(request(device, COZ_IOC_STATUS, status), "give the session's status", err);
}

bool device_rest(struct device *device, const struct coz_rest *rest, GError **err)
{
	return check(request(device, COZ_IOC_REST, rest), "bound the slowdown", err);
}

bool device_costs(struct device *device, struct coz_costs *costs, GError **err)
{
	return check(request(device, COZ_IOC_COSTS, costs), "give the session's costs", err);
}

char *device_kernel_symbol(struct device *device, uint64_t place)
{
	struct coz_kernel_symbol symbol = { .place = place };

	return request(device, COZ_IOC_KERNEL_SYMBOL, &symbol) ? NULL : g_strdup(symbol.name);
}

bool device_drain(struct device *device,
		  void (*consume)(const struct coz_sample *sample, void *data), void *data,
		  GError **err)
{
	return collector_drain(device->collector, consume, data, err);
}

static void discard(G_GNUC_UNUSED const struct coz_sample *sample, G_GNUC_UNUSED void *data)
{
}

bool device_discard_samples(struct device *device, GError **err)
{
	return device_drain(device, discard, NULL, err);
}

bool device_trace(struct device *device, GError **err)
{
	const uint32_t flags = 0;

	if (!check(request(device, COZ_IOC_TRACE, &flags), "start a trace", err) ||
	    !map_rings(device, rings_size(device), &device->event_rings, err))
		return false;
	collector_add_events(device->collector, device->event_rings);
	return true;
}

void device_drain_events(struct device *device,
			 void (*consume)(const struct coz_event *event, void *data), void *data)
{
	collector_drain_events(device->collector, consume, data);
}
