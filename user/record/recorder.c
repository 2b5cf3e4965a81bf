// SPDX-License-Identifier: GPL-2.0
#include "record/recorder.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>

#include "kernel/procfs.h"
#include "record/outcome.h"
#include "record/run_ending.h"
#include "record/start.h"
#include "record/unseen.h"

/* Between wake-ups: while looking for something to begin, and while there is only waiting to do. */
#define ALERT_NS	(50 * NS_PER_MS)
#define DOZING_NS	(200 * NS_PER_MS)
/* Our work may take a member's CPU, so we sleep through a window of the usual length. */
#define MEASURING_NS	(500 * NS_PER_MS)

/* With only a fair share of a CPU, we could fall ever further behind a large machine's samples. */
#define KEEPING_UP_NICE	(-10)

static enum recorder_ending ending_of(const struct session *session)
{
	static const enum recorder_ending endings[] = {
		[SCHEDULER_GOES_ON] = RECORDER_STOPPED,
		[SCHEDULER_SETTLED] = RECORDER_SETTLED,
		[SCHEDULER_RATE_LIMITED] = RECORDER_RATE_LIMITED,
	};

	if (names_found_no_point(session->names))
		return RECORDER_NO_POINTS;
	return session->ending ?: endings[scheduler_state(session->scheduler).conclusion];
}

static bool is_kept(const struct session *session)
{
	return experiments_written(session->experiments) || session->path_run.is_kept;
}

static struct recorder_progress progress_of(const struct session *session)
{
	struct recorder_progress progress = {
		.ending = ending_of(session),
		.elapsed_ns = monitor_elapsed_ns(session->monitor),
		/* Nobody may be told to look for experiments where there are none. */
		.experiments =
			session->lost_profile ? 0 : experiments_written(session->experiments),
		.is_kept = !session->lost_profile && is_kept(session),
	};

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		progress.visits += monitor_status(session->monitor)->tally.visits[i];
	return progress;
}

static struct symptoms symptoms_of(const struct session *session)
{
	const struct launch *launch = session->target->launch;

	return (struct symptoms){
		.elapsed_ns = monitor_elapsed_ns(session->monitor),
		.status = monitor_status(session->monitor),
		.points = session->points,
		.samples = samples_totals(session->samples),
		.plan = scheduler_state(session->scheduler),
		.runs = launch && launch->repeater ? repeater_runs(launch->repeater) : 0,
		.members_exited = session->members_exited,
		.is_launched = launch,
		.awaits_program = names_await_program(session->names),
		.is_starting = names_await_start(session->names, monitor_elapsed_ns(session->monitor)),
	};
}

static bool review(struct session *session, GError **err)
{
	struct symptoms symptoms = symptoms_of(session);

	session_relay_notices(session);
	return diagnosis_watch(session->diagnosis, &symptoms, err) &&
	       (!session->settings->no_pause ||
		path_run_follow(&session->path_run, &symptoms, session->samples, session->writer,
				err));
}

static bool tick(struct session *session, bool window_closed, GError **err)
{
	struct monitor *monitor = session->monitor;
	struct recorder_progress progress;

	if (!session_follow_files(session, err) ||
	    !names_watch(session->names, monitor_elapsed_ns(monitor),
			 monitor_status(monitor)->tally.sampled_ns, err) ||
	    !monitor_read(monitor, err) || !review(session, err) ||
	    !experiments_follow(session->experiments, session->writer, window_closed, err) ||
	    !session_begin_experiment(session, err))
		return false;
	samples_prepare_writing(session->samples, session->writer);
	linger_watch(session->linger, monitor_now(monitor), monitor_status(monitor)->members);
	tracer_tick(session->tracer, monitor_now(monitor), session->points,
		    scheduler_state(session->scheduler).opens_at);
	progress = progress_of(session);
	if (session->observer.progress)
		session->observer.progress(&progress, session->observer.data);
	return true;
}

static uint64_t time_until(uint64_t moment)
{
	uint64_t now = clock_now();

	return moment > now ? moment - now : 0;
}

/* Until the duration is over, if there is one. */
static uint64_t time_left(const struct session *session)
{
	uint64_t duration_ns = session->settings->duration_ns;

	return duration_ns ? time_until(monitor_started_at(session->monitor) + duration_ns) :
			     UINT64_MAX;
}

/* The module wakes us when a window closes, so most experiments cost a single wake-up. */
static int timeout_ms(const struct session *session)
{
	struct scheduler_state plan = scheduler_state(session->scheduler);
	bool running = experiments_running(session->experiments);
	bool dozing = ((running && !plan.may_amend) || plan.waiting || session->settings->no_pause) &&
		      !names_pending(session->names) && !tracer_is_open(session->tracer);
	uint64_t dozing_ns = running ? MEASURING_NS : DOZING_NS;
	uint64_t wait_ns = MIN(dozing ? dozing_ns : ALERT_NS, plan.patience_ns);

	if (running && !session->settings->end_to_end)
		wait_ns = MIN(wait_ns, time_until(plan.deadline));
	wait_ns = MIN(wait_ns, time_left(session));
	return (int)(wait_ns / NS_PER_MS) + 1;
}

/* A tick's work may take a member's CPU, and would spoil the window that closed meanwhile. */
static bool is_due_to_end_in_a_window(const struct session *session)
{
	return experiments_running(session->experiments) && !time_left(session);
}

static bool follow(struct session *session, int stop_fd, GError **err)
{
	uint64_t duration_ns = session->settings->duration_ns;

	while (!ending_of(session)) {
		int timeout = timeout_ms(session);
		struct pollfd watched[] = {
			{ .fd = device_fd(session->device), .events = POLLIN | POLLPRI },
			{ .fd = stop_fd, .events = POLLIN },
			{ .fd = files_watch(session->files, &timeout), .events = POLLIN },
		};

		if (poll(watched, G_N_ELEMENTS(watched), timeout) < 0 && errno != EINTR)
			return error_set(err, ERROR_FAILED, "can't wait for the module: %s",
					 g_strerror(errno));
		/* A Ctrl-C that kills the members too has not let them finish. */
		if (watched[1].revents || watched[0].revents & POLLPRI)
			break;
		session->members_exited = watched[0].revents & POLLHUP;
		if (session->members_exited)
			session->ending = RECORDER_EXITED;
		else if (!(watched[0].revents & POLLIN) && is_due_to_end_in_a_window(session))
			session->ending = RECORDER_TIMED_OUT;
		else if (!tick(session, watched[0].revents & POLLIN, err))
			return false;
		if (!ending_of(session) && duration_ns &&
		    monitor_elapsed_ns(session->monitor) >= duration_ns)
			session->ending = RECORDER_TIMED_OUT;
	}
	return true;
}

/* Where a further error goes: only the first is reported. */
static GError **unless_set(GError **first)
{
	return *first ? NULL : first;
}

/* Saves what there is, even after the error in *@first. */
static void finish(struct session *session, GError **first)
{
	const struct spaces *spaces = object_sync_spaces(session->sync);
	enum profile_terminal terminal = PROFILE_COMPLETE;
	struct symptoms symptoms;

	if (!monitor_read(session->monitor, unless_set(first)) ||
	    !experiments_stop(session->experiments, session->writer, session->members_exited,
			      unless_set(first)))
		terminal = PROFILE_STOP_FAILED;
	tracer_stop(session->tracer, monitor_now(session->monitor),
		    monitor_status(session->monitor));
	if (!samples_drain(session->samples, unless_set(first)))
		terminal = PROFILE_DRAIN_FAILED;
	if (!*first)
		names_require(session->names, first);
	session_relay_notices(session);

	symptoms = symptoms_of(session);
	if (session->settings->no_pause)
		path_run_finish(&session->path_run, session->settings, &symptoms, session->samples,
				session->writer, unless_set(first));
	if (is_kept(session)) {
		experiments_review(session->experiments);
		diagnosis_review(session->diagnosis, &symptoms);
		unseen_review(spaces, session->messages);
		run_ending_write(&(struct run_ending){ &symptoms, session->sync, session->messages,
						       session->caveats, session->samples,
						       terminal },
				 session->writer, unless_set(first));
	} else if (!*first && unseen_check(spaces, session->settings, true, first)) {
		unseen_review(spaces, session->messages);
		diagnosis_explain_empty(session->settings, &symptoms, first);
	}
}

static bool prepare(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;

	if (!named_add(session->named, session->points, settings->points, false, err) ||
	    !named_add(session->named, session->points, settings->latencies, true, err))
		return false;
	if (settings->max_slowdown <= 0 && settings_max_slowdown(settings) > 0)
		messages_note(session->messages,
			      "slowing these processes by at most %g%%; to change that, give --max-slowdown PCT or none",
			      settings_max_slowdown(settings));
	if (!monitor_open(session->monitor, err))
		return false;
	if (!session->writer)
		session->writer = profile_writer_open(settings->output, err);
	return session->writer && tracer_open(session->tracer, err);
}

static void record(struct session *session, int stop_fd, GError **first)
{
	if (!prepare(session, first))
		return;
	if (session->target->launch ? start_launched(session, stop_fd, first) :
				      start_attached(session, stop_fd, first)) {
		/* Linux keeps a priority for each thread. One that the user chose is left alone. */
		bool is_raised = !getpriority(PRIO_PROCESS, 0) &&
				 !setpriority(PRIO_PROCESS, 0, KEEPING_UP_NICE);

		follow(session, stop_fd, first);
		finish(session, first);
		if (is_raised)
			setpriority(PRIO_PROCESS, 0, 0);
	}
	session_relay_notices(session);
}

/* Their faults are added to *@first, which may be set already. */
static void close_outputs(struct session *session, GError **first)
{
	GError *of_profile = NULL, *of_trace = NULL;

	session->lost_profile =
		!profile_writer_close(g_steal_pointer(&session->writer), &of_profile);
	tracer_close(session->tracer, &of_trace);
	error_join(first, of_profile);
	error_join(first, of_trace);
}

struct session *recorder_open(const struct settings *settings, const struct recorder_target *target,
			      const struct recorder_observer *observer, GError **err)
{
	struct device *device;

	for (size_t i = 0; i < target->nr_pids; i++)
		if (!procfs_check_process(target->pids[i], err))
			return NULL;
	device = device_open(err);
	return device ? session_new(device, settings, target, observer) : NULL;
}

uint32_t recorder_id(const struct session *session)
{
	return device_info(session->device)->session;
}

bool recorder_run(struct session *session, struct profile_writer *writer, int stop_fd,
		  struct recorder_progress *outcome, GError **err)
{
	GError *first = NULL;

	session->writer = writer;
	record(session, stop_fd, &first);
	close_outputs(session, &first);
	*outcome = progress_of(session);
	if (!first)
		return true;
	g_propagate_error(err, first);
	return false;
}

void recorder_close(struct session *session, const GError *error)
{
	struct recorder_progress made = progress_of(session);

	outcome_publish(session->device, session->settings->output, made.experiments,
			made.elapsed_ns, error);
	session_free(session);
}
