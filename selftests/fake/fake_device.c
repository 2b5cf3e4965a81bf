// SPDX-License-Identifier: GPL-2.0
#include "fake_device.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "kernel/listener.h"

#define PROGRAM_ID	1
#define OPENED_AT	(100 * NS_PER_SECOND)
/* No test runs for so long: the loop has missed its end. */
#define MAX_RUN_NS	(600 * NS_PER_SECOND)

struct pending_sample {
	uint64_t time;
	uint64_t place;
};

struct device {
	struct fake_script script;
	struct fake_log log;
	uint64_t now;		/* like the script's times */
	uint64_t steps;
	bool is_probed;
	bool has_slept;
	struct coz_tally tally;
	GArray *samples;	/* struct pending_sample */

	bool is_running;
	struct fake_window window;
	bool selects_hot;
	uint64_t began_at;
	uint64_t deadline;
};

static struct device fake;

const struct fake_log *fake_device_prepare(const struct fake_script *script)
{
	g_clear_pointer(&fake.log.windows, g_array_unref);
	fake = (struct device){ .script = *script };
	fake.log.windows = g_array_new(FALSE, FALSE, sizeof(struct fake_window));
	return &fake.log;
}

static bool has_come(uint64_t time)
{
	return time && fake.now >= time;
}

static uint64_t hot_place(void)
{
	return COZ_PLACE(PROGRAM_ID, fake.script.hot_offset);
}

static bool is_in_force(void)
{
	return fake.is_running && fake.window.result.window != COZ_WINDOW_CLOSED &&
	       fake.now < fake.deadline;
}

static void count_step(struct coz_tally *tally, bool selected, uint64_t paused_ns, bool visits)
{
	tally->samples++;
	tally->sampled_ns += FAKE_STEP_NS;
	tally->selected_samples += selected;
	tally->selected_ns += selected * FAKE_STEP_NS;
	tally->paused_ns += paused_ns;
	tally->visits[0] += visits;
}

static void pass_window_point(void)
{
	const struct coz_experiment *experiment = &fake.window.experiment;
	struct coz_result *result = &fake.window.result;

	if (result->window == COZ_WINDOW_CUT && result->real_ns >= experiment->length_ns &&
	    result->tally.visits[0] >= experiment->min_visits)
		result->window = COZ_WINDOW_CLOSED;
	if (result->window == COZ_WINDOW_UNOPENED &&
	    fake.now >= fake.began_at + experiment->warmup_ns)
		*result = (struct coz_result){ .window = COZ_WINDOW_CUT, .opened_at = fake.now };
}

/* With no other thread to pause, a speedup only takes time off the virtual clock. */
static void work(void)
{
	const struct coz_experiment *experiment = &fake.window.experiment;
	uint64_t repeats = 1 + fake.script.stretch;
	bool in_force = is_in_force(), hot = fake.steps++ / repeats % FAKE_STEPS < FAKE_HOT_STEPS;
	bool selected = in_force && hot && fake.selects_hot;
	bool visits = fake.is_probed && fake.steps % (FAKE_STEPS * repeats) == 0;
	uint64_t share_ns = FAKE_STEP_NS * experiment->speedup / COZ_SPEEDUP_SCALE;
	uint64_t paused_ns =
		in_force && (experiment->flags & COZ_EXPERIMENT_SLOWDOWN) ? share_ns : 0;
	struct pending_sample sample = { fake.now, hot ? hot_place() : 0 };
	struct coz_result *result = &fake.window.result;

	fake.now += FAKE_STEP_NS + paused_ns;
	g_array_append_val(fake.samples, sample);
	count_step(&fake.tally, selected, paused_ns, visits);
	if (in_force && result->window == COZ_WINDOW_CUT) {
		count_step(&result->tally, selected, paused_ns, visits);
		result->real_ns = fake.now - result->opened_at;
		result->virtual_ns += (int64_t)(FAKE_STEP_NS + paused_ns - selected * share_ns);
	}
	if (in_force && visits && experiment->window_point != COZ_NO_WINDOW_POINT)
		pass_window_point();
}

static bool is_asleep(void)
{
	fake.has_slept |= has_come(fake.script.sleeps_at) && is_in_force() &&
			  fake.window.result.window == COZ_WINDOW_CUT;
	return fake.has_slept && !has_come(fake.script.wakes_at);
}

static short events(void)
{
	bool closed = fake.is_running && fake.window.result.window == COZ_WINDOW_CLOSED;

	return (closed ? POLLIN : 0) | (has_come(fake.script.exits_at) ? POLLHUP : 0) |
	       (has_come(fake.script.stopped_at) ? POLLPRI : 0);
}

/* The linker gives these two their names. */
int fake_poll(struct pollfd *watched, nfds_t count, int timeout_ms) __asm__("__wrap_poll");
int fake_clock_gettime(clockid_t clock, struct timespec *time) __asm__("__wrap_clock_gettime");

int fake_poll(struct pollfd *watched, nfds_t count, int timeout_ms)
{
	uint64_t until = fake.now + (uint64_t)timeout_ms * NS_PER_MS;

	g_assert_cmpuint(fake.now, <, MAX_RUN_NS);
	g_assert_cmpint(watched[0].fd, ==, device_fd(&fake));
	/* Even a loop that never waits takes time. */
	do {
		if (is_asleep())
			fake.now += FAKE_STEP_NS;
		else
			work();
	} while (!events() && fake.now < until);
	for (nfds_t i = 0; i < count; i++)
		watched[i].revents = i ? 0 : events();
	return !!events();
}

int fake_clock_gettime(clockid_t clock, struct timespec *time)
{
	uint64_t now = clock == CLOCK_THREAD_CPUTIME_ID ? 0 : OPENED_AT + fake.now;

	*time = (struct timespec){ (time_t)(now / NS_PER_SECOND), (long)(now % NS_PER_SECOND) };
	return 0;
}

struct device *device_open(GError **err)
{
	fake.samples = g_array_new(FALSE, FALSE, sizeof(struct pending_sample));
	return &fake;
}

void device_close(struct device *device)
{
	g_array_unref(device->samples);
	device->log.is_closed = true;
}

int device_fd(const struct device *device)
{
	return INT_MAX;
}

const struct coz_info *device_info(const struct device *device)
{
	static const struct coz_info info = {
		.session = 1, .nr_rings = 1, .sample_period_ns = FAKE_STEP_NS,
	};

	return &info;
}

bool device_set_outcome(struct device *device, const struct coz_outcome *outcome, GError **err)
{
	device->log.outcome = *outcome;
	return true;
}

bool device_add_object(struct device *device, int fd, uint32_t *id, GError **err)
{
	*id = PROGRAM_ID;
	return true;
}

int device_open_object(struct device *device, uint32_t id, GError **err)
{
	g_assert_cmpuint(id, ==, PROGRAM_ID);
	return open(device->script.program, O_RDONLY | O_CLOEXEC);
}

bool device_add_probe(struct device *device, const struct coz_probe *probe, GError **err)
{
	g_assert_cmpuint(probe->point, ==, 0);
	device->is_probed = true;
	return true;
}

static bool holds(const GArray *ranges, uint64_t place)
{
	for (unsigned int i = 0; i < ranges->len; i++)
		if (g_array_index(ranges, struct coz_range, i).start <= place &&
		    g_array_index(ranges, struct coz_range, i).end > place)
			return true;
	return false;
}

bool device_begin(struct device *device, const struct coz_experiment *experiment,
		  const struct selector *selector, GError **err)
{
	g_assert_false(device->is_running);
	if (has_come(device->script.begin_fails_at))
		return error_set(err, ERROR_FAILED, FAKE_FAULT);
	device->is_running = true;
	device->window = (struct fake_window){ .experiment = *experiment };
	device->selects_hot = selector && holds(selector->ranges, hot_place());
	device->began_at = device->now;
	device->deadline = device->now + experiment->deadline_ns;
	device->log.longest_lease_ns = MAX(device->log.longest_lease_ns, experiment->deadline_ns);
	if (experiment->window_point == COZ_NO_WINDOW_POINT) {
		device->window.result.window = COZ_WINDOW_CUT;
		device->window.result.opened_at = device->now;
	}
	return true;
}

bool device_extend(struct device *device, uint64_t deadline_ns, GError **err)
{
	device->log.longest_lease_ns = MAX(device->log.longest_lease_ns, deadline_ns);
	if (is_in_force())
		device->deadline = device->now + deadline_ns;
	return true;
}

bool device_amend(struct device *device, const GArray *spins, bool in_lockstep, GError **err)
{
	return true;
}

bool device_name_quota(struct device *device, const struct coz_cgroup_quota *quota, GError **err)
{
	g_assert_not_reached();
}

bool device_end(struct device *device, struct coz_result *result, GError **err)
{
	g_assert_true(device->is_running);
	if (device->window.experiment.window_point == COZ_NO_WINDOW_POINT && is_in_force())
		device->window.result.window = COZ_WINDOW_CLOSED;
	device->is_running = false;
	g_array_append_val(device->log.windows, device->window);
	*result = device->window.result;
	result->opened_at += OPENED_AT;
	return true;
}

bool device_status(struct device *device, struct coz_status *status, GError **err)
{
	if (has_come(device->script.status_fails_at))
		return error_set(err, ERROR_FAILED, FAKE_FAULT);
	*status = (struct coz_status){
		.state = COZ_STATE_RECORDING,
		.members = !has_come(device->script.exits_at),
		.tally = device->tally,
	};
	return true;
}

bool device_drain(struct device *device,
		  void (*consume)(const struct coz_sample *sample, void *data), void *data,
		  GError **err)
{
	g_autofree struct coz_sample *sample =
		g_malloc(sizeof(*sample) + sizeof(sample->frames[0]));

	for (unsigned int i = 0; i < device->samples->len; i++) {
		struct pending_sample taken =
			g_array_index(device->samples, struct pending_sample, i);

		*sample = (struct coz_sample){
			.time = OPENED_AT + taken.time,
			.pid = getpid(),
			.tid = getpid(),
			.weight_ns = FAKE_STEP_NS,
			.nr_frames = 1,
			.syscall = COZ_NO_SYSCALL,
			.name = "program",
		};
		sample->frames[0] = taken.place;
		device->log.hot_samples += taken.place == hot_place();
		consume(sample, data);
	}
	g_array_set_size(device->samples, 0);
	if (device->is_running && device->window.result.window != COZ_WINDOW_CLOSED)
		device->log.drained_in_window_at = device->now;
	return true;
}

/* The member has no mappings in /proc: its program is known by name, or from its samples. */
GArray *device_processes(struct device *device, GError **err)
{
	return g_array_new(FALSE, FALSE, sizeof(pid_t));
}

/* These have no bearing on the model. */

bool device_add_target(struct device *device, pid_t pid, GError **err)
{
	return true;
}

bool device_ready(struct device *device, bool deferred, GError **err)
{
	return true;
}

bool device_idle_objects(struct device *device, GArray *idle, GError **err)
{
	return true;
}

uint32_t device_add_space(struct device *device, pid_t pid, const GArray *aliases)
{
	return 0;
}

bool device_set_unwind(struct device *device, uint32_t id, const GArray *rows, GError **err)
{
	return true;
}

char *device_kernel_symbol(struct device *device, uint64_t place)
{
	return NULL;
}

struct listener *listener_open(struct device *device, GError **err)
{
	return (struct listener *)device;
}

void listener_close(struct listener *listener)
{
}

int listener_fd(const struct listener *listener)
{
	return INT_MAX - 1;
}

bool listener_drain(struct listener *listener,
		    void (*consume)(const struct process_event *event, void *data), void *data)
{
	return true;
}

/* These are not modelled, and a test that needs one fails. */

bool device_set_domain(struct device *device, int cgroup, const GArray *filters, GError **err)
{
	g_assert_not_reached();
}

bool device_release_object(struct device *device, uint32_t id, uint32_t flags)
{
	g_assert_not_reached();
}

bool device_clear_point(struct device *device, uint32_t point, GError **err)
{
	g_assert_not_reached();
}

bool device_share_counters(struct device *device, const void *page, GError **err)
{
	g_assert_not_reached();
}

bool device_latency(struct device *device, uint32_t point, struct coz_latency *latency,
		    GError **err)
{
	g_assert_not_reached();
}

bool device_set_edge_rule(struct device *device, uint32_t point, struct coz_edge_rule rule,
			  GError **err)
{
	g_assert_not_reached();
}

bool device_rest(struct device *device, const struct coz_rest *rest, GError **err)
{
	g_assert_not_reached();
}

bool device_costs(struct device *device, struct coz_costs *costs, GError **err)
{
	g_assert_not_reached();
}

bool device_trace(struct device *device, GError **err)
{
	g_assert_not_reached();
}

void device_drain_events(struct device *device,
			 void (*consume)(const struct coz_event *event, void *data), void *data)
{
	g_assert_not_reached();
}
