// SPDX-License-Identifier: GPL-2.0
#include "record/start.h"

#include "points/repeats.h"
#include "record/deferral.h"

static bool catch_up(void *data, GError **err)
{
	struct session *session = data;
	bool found;

	if (!monitor_read_lost_events(session->monitor, err))
		return false;
	found = session_follow_files(session, err);
	session_relay_notices(session);
	return found;
}

static void on_deferred(void *data)
{
	const struct session *session = data;

	if (session->observer.deferred)
		session->observer.deferred(session->observer.data);
}

static void on_early_exit(void *data)
{
	struct session *session = data;

	session->ending = RECORDER_EXITED;
}

/* Then it reads the members' files afresh. */
static bool await_start(struct session *session, int stop_fd, GError **err)
{
	const struct deferral_observer observer = { on_deferred, catch_up, on_early_exit, session };

	return deferral_await_start(session->device, session->files, stop_fd, &observer, err) &&
	       object_sync_scan(session->sync, err) && catch_up(session, err);
}

static bool write_header(struct session *session, GError **err)
{
	bool written = run_header_write(session->header, session->sync, session->writer, err);

	monitor_start_clock(session->monitor);
	tracer_note_startup(session->tracer, monitor_now(session->monitor),
			    run_header_command(session->header));
	return written;
}

/* The module has been sampling and counting while we got ready, and none of that is the run's. */
static bool start_in_mid_flight(struct session *session, GError **err)
{
	session->header =
		run_header_new(session->settings, session->members, session->target->launch);
	if (!samples_rehearse(session->samples, err))
		return false;
	tracer_start(session->tracer);
	samples_count_from(session->samples, clock_now());
	return samples_rehearse(session->samples, err) &&
	       monitor_start_counting(session->monitor, err) && write_header(session, err);
}

static bool add_members(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;
	const struct domain domain = { settings->cgroup, settings->comms, settings->excludes };

	for (size_t i = 0; i < session->target->nr_pids; i++)
		if (!members_add(session->members, session->target->pids[i], err))
			return false;
	if (session->target->nr_pids)
		return true;
	/* Most of a machine's programs are idle, but the fixed code may be in any. */
	if (!settings_fix_code(settings))
		object_sync_wait_for_samples(session->sync);
	return members_set_domain(session->members, &domain, session->messages, err);
}

bool start_attached(struct session *session, int stop_fd, GError **err)
{
	bool defer = session->settings->defer;

	return add_members(session, err) && files_listen(session->files, err) &&
	       object_sync_scan(session->sync, err) && names_search(session->names, err) &&
	       (names_may_come(session->names) || names_require(session->names, err)) &&
	       device_ready(session->device, defer, err) &&
	       (!defer || await_start(session, stop_fd, err)) && start_in_mid_flight(session, err);
}

static bool add_command(struct session *session, const struct launch *launch, GError **err)
{
	struct device *device = session->device;

	if (launch->counters &&
	    !device_share_counters(device, counters_page(launch->counters), err))
		return false;
	if (!members_add(session->members, launch->pid, err) ||
	    !files_listen(session->files, err) ||
	    !object_sync_add_program(session->sync, launch->program, err))
		return false;
	if (!launch->repeater)
		return true;
	return repeats_leave_out_repeater(device, session->sync, err) &&
	       (!session->settings->count_runs || repeats_count_runs(device, session->points, err));
}

bool start_launched(struct session *session, int stop_fd, GError **err)
{
	struct launch *launch = session->target->launch;

	if (!add_command(session, launch, err) || !names_search(session->names, err) ||
	    !device_ready(session->device, session->settings->defer, err))
		return false;
	if (session->settings->defer)
		return launch_release(launch, err) && await_start(session, stop_fd, err) &&
		       start_in_mid_flight(session, err);
	session->header = run_header_new(session->settings, session->members, launch);
	tracer_start(session->tracer);
	if (!write_header(session, err) || !session_begin_experiment(session, err) ||
	    !launch_release(launch, err))
		return false;
	/* Until its exec, the child was running our code. */
	samples_count_from(session->samples, clock_now());
	return true;
}
