// SPDX-License-Identifier: GPL-2.0
/* A recorder on a thread of its own, and the calls that control it from others. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/deadline.h"
#include "library/boundary.h"
#include "library/client.h"
#include "library/config.h"
#include "library/spool.h"
#include "record/recorder.h"
#include "record/runs.h"

G_STATIC_ASSERT(COZCTL_WRITING_TO_FILE == -EOPNOTSUPP);
G_STATIC_ASSERT(COZCTL_ALREADY_STOPPED == -EALREADY);

struct cozctl_session {
	struct cozctl_client *client;
	struct settings settings;
	struct cozctl_observer observer;
	struct recorder_target target;
	char **command;
	struct spool *spool;		/* NULL for a file */
	uint32_t id;
	int stop_fd;
	int ended_fd;
	pthread_t thread;
	bool has_thread;

	/* The thread's, until @ended_fd is readable. */
	struct session *recorder;
	GError *error;
	struct launch launch;

	GMutex launch_lock;		/* from then on, over @launch and the next two */
	bool reaped;
	int command_status;

	GMutex progress_lock;
	struct cozctl_progress progress;
};

static struct cozctl_progress keep_progress(struct cozctl_session *session,
					    const struct recorder_progress *made)
{
	static const enum cozctl_ending endings[] = {
		[RECORDER_STOPPED] = COZCTL_END_STOPPED,
		[RECORDER_EXITED] = COZCTL_END_EXITED,
		[RECORDER_TIMED_OUT] = COZCTL_END_DURATION,
		[RECORDER_SETTLED] = COZCTL_END_SETTLED,
		[RECORDER_NO_POINTS] = COZCTL_END_NO_POINTS,
		[RECORDER_RATE_LIMITED] = COZCTL_END_RATE_LIMITED,
	};
	struct cozctl_progress progress = {
		.size = sizeof(progress),
		.elapsed_ns = made->elapsed_ns,
		.experiments = made->experiments,
		.visits = made->visits,
		.ending = endings[made->ending],
	};

	g_mutex_lock(&session->progress_lock);
	session->progress = progress;
	g_mutex_unlock(&session->progress_lock);
	return progress;
}

static void relay_progress(const struct recorder_progress *made, void *data)
{
	struct cozctl_session *session = data;
	struct cozctl_progress progress = keep_progress(session, made);

	if (session->observer.progress)
		session->observer.progress(&progress, session->observer.data);
}

static void relay_deferral(void *data)
{
	const struct cozctl_session *session = data;

	if (session->observer.deferred)
		session->observer.deferred(session->id, session->observer.data);
}

static void relay_note(const char *text, void *data)
{
	const struct cozctl_session *session = data;

	if (session->observer.note)
		session->observer.note(text, session->observer.data);
}

static void relay_warning(const char *text, void *data)
{
	const struct cozctl_session *session = data;

	if (session->observer.warning)
		session->observer.warning(text, session->observer.data);
}

static void *record(void *data)
{
	struct cozctl_session *session = data;
	struct profile_writer *writer = NULL;
	struct recorder_progress outcome;
	int unwritten;

	pthread_setname_np(pthread_self(), "coz-session");
	if (session->spool)
		writer = profile_writer_to_sink(spool_append, session->spool);
	recorder_run(session->recorder, writer, session->stop_fd, &outcome, &session->error);
	if (session->launch.repeater)
		repeater_stop(session->launch.repeater);
	keep_progress(session, &outcome);
	unwritten = session->spool ? spool_finish(session->spool, outcome.is_kept) : 0;
	if (unwritten && !session->error)
		error_set(&session->error, ERROR_FAILED, "the output's writer failed: %s",
			  g_strerror(-unwritten));
	recorder_close(session->recorder, session->error);
	eventfd_write(session->ended_fd, 1);
	return NULL;
}

static bool start_thread(struct cozctl_session *session, GError **err)
{
	pthread_attr_t attributes;
	sigset_t all;
	int cause;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	cause = pthread_attr_setsigmask_np(&attributes, &all);
	if (!cause)
		cause = pthread_create(&session->thread, &attributes, record, session);
	pthread_attr_destroy(&attributes);
	session->has_thread = !cause;
	return !cause || error_set(err, ERROR_FAILED,
				   "can't start a thread: %s\nSee the limits: ulimit -a",
				   g_strerror(cause));
}

/* The fork comes first, so that the child doesn't hold the session open. */
static bool set_off(struct cozctl_session *session, GError **err)
{
	struct launch_options options = runs_launch_options(&session->settings);
	const struct recorder_observer observer = {
		.progress = relay_progress,
		.deferred = relay_deferral,
		.note = relay_note,
		.warning = relay_warning,
		.data = session,
	};

	if (session->command) {
		session->target.launch = &session->launch;
		if (!launch_hold(&session->launch, session->command, &options, err))
			return false;
	}
	session->recorder = recorder_open(&session->settings, &session->target, &observer, err);
	if (!session->recorder)
		return false;
	session->id = recorder_id(session->recorder);
	if (start_thread(session, err))
		return true;
	recorder_close(session->recorder, *err);
	return false;
}

static bool take_arguments(struct cozctl_session *session, const struct cozctl_config *their_config,
			   const struct cozctl_output *their_output,
			   const struct cozctl_observer *observer, GError **err)
{
	struct cozctl_config config;
	struct cozctl_output output;

	if (!boundary_copy_in(&config, sizeof(config), their_config, "config", err) ||
	    !boundary_copy_in(&output, sizeof(output), their_output, "output", err) ||
	    (observer && !boundary_copy_in(&session->observer, sizeof(session->observer), observer,
					   "observer", err)) ||
	    !config_to_settings(&config, &output, &session->settings, err))
		return false;
	session->target.pids = g_memdup2(config.pids, config.nr_pids * sizeof(pid_t));
	session->target.nr_pids = config.nr_pids;
	session->command = g_strdupv((char **)config.command);
	session->spool = output.write ? spool_new(&output) : NULL;
	return true;
}

static bool open_event(int *fd, GError **err)
{
	*fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return *fd >= 0 || error_set(err, ERROR_FAILED,
				     "can't open a descriptor: %s\nSee the limits: ulimit -a",
				     g_strerror(errno));
}

static void free_session(struct cozctl_session *session)
{
	if (session->stop_fd >= 0)
		close(session->stop_fd);
	if (session->ended_fd >= 0)
		close(session->ended_fd);
	g_clear_pointer(&session->spool, spool_free);
	g_clear_error(&session->error);
	g_strfreev(session->command);
	g_free((void *)session->target.pids);
	settings_clear(&session->settings);
	g_mutex_clear(&session->launch_lock);
	g_mutex_clear(&session->progress_lock);
	g_free(session);
}

int cozctl_session_begin(struct cozctl_client *client, const struct cozctl_config *config,
			 const struct cozctl_output *output, const struct cozctl_observer *observer,
			 struct cozctl_session **begun)
{
	struct cozctl_session *session = g_new(struct cozctl_session, 1);
	g_autoptr(GError) error = NULL;

	*begun = NULL;
	*session = (struct cozctl_session){ .client = client, .stop_fd = -1, .ended_fd = -1 };
	g_mutex_init(&session->launch_lock);
	g_mutex_init(&session->progress_lock);
	if (!take_arguments(session, config, output, observer, &error) ||
	    !open_event(&session->stop_fd, &error) || !open_event(&session->ended_fd, &error)) {
		free_session(session);
		return boundary_error(error);
	}
	client_adopt(client, session);
	*begun = session;
	if (set_off(session, &error))
		return 0;
	session->error = g_steal_pointer(&error);
	if (session->spool)
		spool_finish(session->spool, false);
	eventfd_write(session->ended_fd, 1);
	return 0;
}

uint32_t cozctl_session_id(const struct cozctl_session *session)
{
	return session->id;
}

int cozctl_session_fd(const struct cozctl_session *session)
{
	return session->ended_fd;
}

static bool ends_within(const struct cozctl_session *session, int64_t timeout_ms)
{
	return deadline_await_input(session->ended_fd, deadline_after(timeout_ms));
}

int cozctl_session_start(struct cozctl_session *session)
{
	if (!session->settings.defer || ends_within(session, 0))
		return 0;
	return cozctl_client_start(session->client, session->id);
}

void cozctl_session_stop(struct cozctl_session *session)
{
	eventfd_write(session->stop_fd, 1);
}

int cozctl_session_read(struct cozctl_session *session)
{
	int result;

	if (!session->spool)
		return boundary_fail(EOPNOTSUPP, "the session is writing to a file: read that");
	result = spool_flush(session->spool);
	if (result == COZCTL_ALREADY_STOPPED)
		return boundary_fail(EALREADY, "the session has already stopped");
	if (result)
		return boundary_fail(-result, "the output's writer failed: %s",
				     g_strerror(-result));
	return 0;
}

int cozctl_session_wait(struct cozctl_session *session, int64_t timeout_ms)
{
	if (!ends_within(session, timeout_ms))
		return boundary_fail(ETIMEDOUT, "session %u has not ended yet", session->id);
	return session->error ? boundary_error(session->error) : 0;
}

int cozctl_session_progress(struct cozctl_session *session, struct cozctl_progress *progress)
{
	g_autoptr(GError) error = NULL;

	if (!boundary_check_out(progress, "progress", &error))
		return boundary_error(error);
	g_mutex_lock(&session->progress_lock);
	boundary_copy_out(progress, &session->progress, sizeof(session->progress));
	g_mutex_unlock(&session->progress_lock);
	return 0;
}

pid_t cozctl_session_survivor(struct cozctl_session *session)
{
	/* No lock: these fields are settled by now, and another thread may hold it for long. */
	if (!session->command || !ends_within(session, 0) || !launch_is_alive(&session->launch))
		return 0;
	return session->launch.pid;
}

int cozctl_session_wait_command(struct cozctl_session *session,
				struct cozctl_command_result *result)
{
	struct cozctl_command_result found = { 0 };
	g_autoptr(GError) error = NULL;

	if (!session->command)
		return boundary_fail(EINVAL, "the session has no command");
	if (!boundary_check_out(result, "result", &error))
		return boundary_error(error);
	ends_within(session, COZCTL_FOREVER);
	g_mutex_lock(&session->launch_lock);
	if (!session->reaped)
		session->command_status = launch_wait(&session->launch);
	session->reaped = true;
	g_mutex_unlock(&session->launch_lock);
	found.status = session->command_status;
	if (session->launch.running)
		found.runs = MAX(session->launch.runs, 1);
	boundary_copy_out(result, &found, sizeof(found));
	return 0;
}

void cozctl_session_close(struct cozctl_session *session)
{
	if (!session)
		return;
	cozctl_session_stop(session);
	if (session->has_thread)
		pthread_join(session->thread, NULL);
	if (session->command && !session->reaped) {
		/* With no child to wait for, launch_wait() only frees the rest. */
		if (launch_is_alive(&session->launch))
			session->launch.pid = 0;
		launch_wait(&session->launch);
	}
	client_disown(session->client, session);
	free_session(session);
}
