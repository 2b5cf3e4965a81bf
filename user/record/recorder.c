// SPDX-License-Identifier: GPL-2.0
#include "record/recorder.h"

#include <errno.h>
#include <poll.h>

#include "kernel/procfs.h"
#include "record/run_header.h"
#include "record/deferral.h"
#include "record/diagnosis.h"
#include "record/experiments.h"
#include "record/files.h"
#include "record/names.h"
#include "record/outcome.h"
#include "points/points.h"
#include "record/runs.h"
#include "record/samples.h"
#include "record/slowdown.h"
#include "members/members.h"
#include "perfetto/tracer.h"
#include "plan/checks.h"

/* Between wake-ups: while looking for something to begin, and while there is only waiting to do. */
#define ALERT_NS	(50 * NS_PER_MS)
#define DOZING_NS	(200 * NS_PER_MS)

static bool open_session(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;

	session->device = device_open(err);
	if (!session->device)
		return false;
	session->symbolizer = symbolizer_new((const char *const *)settings->source_scope,
					     (const char *const *)settings->binary_scope);
	symbolizer_set_granularity(session->symbolizer, settings_granularity(settings));
	session->sync = object_sync_new(session->device, session->symbolizer,
					settings->debug_dirs);
	session->planner = planner_new(settings->seed, settings->speedups, settings->nr_speedups);
	session->targets = g_array_new(FALSE, FALSE, sizeof(pid_t));
	session->warnings = g_ptr_array_new_with_free_func(g_free);
	verdicts_init(&session->verdicts);
	samples_init(&session->samples);
	return true;
}

static void close_session(struct session *session)
{
	device_close(session->device);
	scanner_free(session->scanner);
	overhead_free(session->slowdown.overhead);
	points_clear(&session->points);
	verdicts_clear(&session->verdicts);
	samples_clear(&session->samples);
	copies_clear(&session->copies);
	g_ptr_array_unref(session->warnings);
	g_array_unref(session->targets);
	planner_free(session->planner);
	object_sync_free(session->sync);
	symbolizer_free(session->symbolizer);
}

/* The module has been sampling and counting while we got ready, and none of that is the run's. */
static bool start_counting(struct session *session, GError **err)
{
	struct coz_status status;

	if (!samples_rehearse(session, err))
		return false;
	tracer_start(session);
	session->running_at = session_clock();
	if (!samples_rehearse(session, err) || !device_status(session->device, &status, err))
		return false;
	session->lost_before = status.lost_samples;
	session->tally_at_probing = status.tally;
	for (unsigned int i = 0; i < session->points.count; i++) {
		session->points.list[i].hits = status.tally.visits[i];
		session->points.list[i].hits_when_tuned = status.tally.visits[i];
	}
	return true;
}

static bool declare_ready(struct session *session, GError **err)
{
	return device_ready(session->device, session->settings->defer, err);
}

static bool start_listening(struct session *session, GError **err)
{
	session->scanner = scanner_new(session->device, session->sync, err);
	return session->scanner;
}

static bool start_attached(struct session *session, int stop_fd, GError **err)
{
	const struct recorder_target *target = session->target;
	char **command;
	bool started;

	if (!targets_attach(session, target->pids, target->nr_pids, err) ||
	    !start_listening(session, err) || !targets_scan(session, err) ||
	    !names_search(session, err) ||
	    !(names_may_come(session) || names_require(session, err)))
		return false;
	if (!declare_ready(session, err) ||
	    (session->settings->defer && !deferral_await_start(session, stop_fd, err)))
		return false;
	command = targets_command(session);
	started = start_counting(session, err) && bookends_write_startup(session, command, err);
	g_strfreev(command);
	return started;
}

static bool start_launched(struct session *session, int stop_fd, GError **err)
{
	struct launch *launch = session->target->launch;

	session->counters = launch->counters;
	if (launch->counters &&
	    !device_share_counters(session->device, counters_page(launch->counters), err))
		return false;
	if (!targets_add(session, launch->pid, err) || !start_listening(session, err) ||
	    !object_sync_add_program(session->sync, launch->program, err) ||
	    !runs_prepare(session, launch, err) || !names_search(session, err) ||
	    !declare_ready(session, err))
		return false;
	if (session->settings->defer)
		return launch_release(launch, err) && deferral_await_start(session, stop_fd, err) &&
		       start_counting(session, err) &&
		       bookends_write_startup(session, launch->command, err);
	tracer_start(session);
	if (!bookends_write_startup(session, launch->command, err) ||
	    !experiments_advance(session, false, err) || !launch_release(launch, err))
		return false;
	/* Until its exec, the child was running our code. */
	session->running_at = session_clock();
	return true;
}

static bool read_status(struct session *session, GError **err)
{
	uint64_t now = session_clock();
	struct coz_status status;

	if (!device_status(session->device, &status, err) || !slowdown_account(session, now, err))
		return false;
	for (uint32_t i = 0; i < session->points.count; i++) {
		struct point *point = &session->points.list[i];
		uint64_t hits = status.tally.visits[i] - point->hits;

		point->hits += hits;
		pace_observe(&session->pace, i, hits, point->counted_span_ns);
		status.tally.visits[i] = session->status.tally.visits[i] + hits * point->stride;
	}
	status.lost_samples -= session->lost_before;
	session->status = status;
	session->now = now;
	return true;
}

static struct recorder_progress progress_of(const struct session *session)
{
	struct recorder_progress progress = {
		.ending = session->ending,
		.elapsed_ns = session_elapsed(session),
		.experiments = session->experiments.written,
	};

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		progress.visits += session->status.tally.visits[i];
	return progress;
}

static bool tick(struct session *session, bool window_closed, GError **err)
{
	struct recorder_progress progress;

	if (!files_follow(session, err) || !names_watch(session, err) ||
	    !read_status(session, err) || !diagnosis_watch(session, err) ||
	    !experiments_advance(session, window_closed, err))
		return false;
	runs_watch(session);
	tracer_tick(session);
	progress = progress_of(session);
	if (session->observer.progress)
		session->observer.progress(&progress, session->observer.data);
	return true;
}

static uint64_t time_until(uint64_t moment)
{
	uint64_t now = session_clock();

	return moment > now ? moment - now : 0;
}

/* The module wakes us when a window closes, so most experiments cost a single wake-up. */
static int timeout_ms(const struct session *session)
{
	const struct experiments *experiments = &session->experiments;
	uint64_t duration_ns = session->settings->duration_ns;
	bool dozing = (experiments->running || session->agenda.waiting) &&
		      !names_pending(session) && !session->tracer;
	uint64_t wait_ns = dozing ? DOZING_NS : ALERT_NS;

	wait_ns = MIN(wait_ns, slowdown_patience_ns(session));
	if (experiments->running && !session->settings->end_to_end)
		wait_ns = MIN(wait_ns, time_until(experiments->deadline));
	if (duration_ns)
		wait_ns = MIN(wait_ns, time_until(session->started_at + duration_ns));
	return (int)(wait_ns / NS_PER_MS) + 1;
}

static bool follow(struct session *session, int stop_fd, GError **err)
{
	uint64_t duration_ns = session->settings->duration_ns;

	while (!session->ending) {
		int timeout = timeout_ms(session);
		struct pollfd watched[] = {
			{ .fd = device_fd(session->device), .events = POLLIN | POLLPRI },
			{ .fd = stop_fd, .events = POLLIN },
			{ .fd = files_watch(session, &timeout), .events = POLLIN },
		};

		if (poll(watched, G_N_ELEMENTS(watched), timeout) < 0 && errno != EINTR)
			return error_set(err, ERROR_FAILED, "can't wait for the module: %s",
					 g_strerror(errno));
		/* A Ctrl-C that kills the targets too has not let them finish. */
		if (watched[1].revents || watched[0].revents & POLLPRI)
			break;
		session->targets_exited = watched[0].revents & POLLHUP;
		if (session->targets_exited)
			session->ending = RECORDER_EXITED;
		else if (!tick(session, watched[0].revents & POLLIN, err))
			return false;
		if (!session->ending && duration_ns && session_elapsed(session) >= duration_ns)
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
	enum profile_terminal terminal = PROFILE_COMPLETE;

	if (!read_status(session, unless_set(first)) ||
	    !experiments_stop(session, unless_set(first)))
		terminal = PROFILE_STOP_FAILED;
	tracer_stop(session);
	if (!samples_drain(session, unless_set(first)))
		terminal = PROFILE_DRAIN_FAILED;
	if (!*first)
		names_require(session, first);
	diagnosis_relay_notices(session);

	if (session->experiments.written) {
		diagnosis_review(session);
		bookends_write_ending(session, terminal, unless_set(first));
	} else if (!*first) {
		diagnosis_explain_empty(session, first);
	}
}

static void record(struct session *session, int stop_fd, GError **first)
{
	if (!points_init(session, first) || !slowdown_open(session, first))
		return;
	if (!session->writer)
		session->writer = profile_writer_open(session->settings->output, first);
	if (!session->writer || !tracer_open(session, first))
		return;
	if (session->target->launch ? start_launched(session, stop_fd, first) :
				      start_attached(session, stop_fd, first)) {
		follow(session, stop_fd, first);
		finish(session, first);
	}
	diagnosis_relay_notices(session);
}

struct session *recorder_open(const struct settings *settings, const struct recorder_target *target,
			      const struct recorder_observer *observer, GError **err)
{
	struct session *session;

	for (size_t i = 0; i < target->nr_pids; i++)
		if (!procfs_check_process(target->pids[i], err))
			return NULL;
	session = g_new0(struct session, 1);
	session->settings = settings;
	session->target = target;
	session->observer = *observer;
	if (open_session(session, err))
		return session;
	g_free(session);
	return NULL;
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
	outcome_close_outputs(session, &first);
	*outcome = progress_of(session);
	if (!first)
		return true;
	g_propagate_error(err, first);
	return false;
}

void recorder_close(struct session *session, const GError *error)
{
	outcome_publish(session, error);
	close_session(session);
	g_free(session);
}
