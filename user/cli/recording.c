// SPDX-License-Identifier: GPL-2.0
#include "cli/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/message.h"
#include "cli/points.h"
#include "cli/status_line.h"

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./"
#define STATUS_HUNG_UP (128 + SIGHUP)

/* What ended a run that was to go on until it was confident. */
static const char *const endings[] = {
	[COZCTL_END_STOPPED] = "stopped before the head of the ranking was settled",
	[COZCTL_END_EXITED] = "the program exited before the head of the ranking was settled",
	[COZCTL_END_DURATION] = "--duration ran out before the head of the ranking was settled",
	[COZCTL_END_SETTLED] = "the head of the ranking is settled",
	[COZCTL_END_RATE_LIMITED] = "every progress point is rate-limited: no ranking can settle",
};

static void show_progress(const struct cozctl_progress *progress, void *line)
{
	status_line_update(line, progress);
}

static void show_warning(const char *text, void *line)
{
	status_line_erase(line);
	message("warning: %s", text);
}

static void show_note(const char *text, void *line)
{
	status_line_erase(line);
	message("%s", text);
}

static void show_deferral(uint32_t id, void *line G_GNUC_UNUSED)
{
	message("session %u is ready and deferred; to record: cozctl start %u", id, id);
}

/* @path as a word to paste into a shell. */
static char *as_argument(const char *path)
{
	g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, NULL);

	return path[strspn(path, PLAIN_CHARACTERS)] ? g_shell_quote(operand) : g_strdup(operand);
}

static void show_outcome(const char *output, const struct cozctl_progress *outcome)
{
	bool to_stdout = g_str_equal(output, "-");
	g_autofree char *file = as_argument(to_stdout ? "FILE" : output);
	g_autofree char *count = g_strdup_printf("%" PRIu64 " experiment%s", outcome->experiments,
						 outcome->experiments == 1 ? "" : "s");

	message("wrote %s in %.1f s to %s; next: cozctl report %s",
		outcome->experiments ? count : "the critical path",
		(double)outcome->elapsed_ns / NS_PER_SECOND, to_stdout ? "standard output" : file,
		file);
}

/* Every file that the targets run is kept open. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* Whether a hangup would be signalled to us alone, as it is under `ssh -t HOST cozctl ...`. */
static bool controls_terminal(void)
{
	int terminal = getsid(0) == getpid() ? open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

	if (terminal >= 0)
		close(terminal);
	return terminal >= 0;
}

/* Ctrl-C, SIGTERM and SIGHUP end the recording cleanly. Afterwards they have their usual effect. */
static int wait_for_end(struct cozctl_session *session)
{
	struct pollfd watched[2] = { { .fd = cozctl_session_fd(session), .events = POLLIN } };
	struct signalfd_siginfo received;
	sigset_t stops, before;
	int signals, result;

	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	/* A signal that is blocked arrives even if it is ignored, and nohup ignores this one. */
	if (!is_ignored(SIGHUP))
		sigaddset(&stops, SIGHUP);
	signals = signalfd(-1, &stops, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0) {
		message("warning: Ctrl-C will not finish the profile: %s\nUse: cozctl stop %u",
			g_strerror(errno), cozctl_session_id(session));
		return cozctl_session_wait(session, COZCTL_FOREVER);
	}
	pthread_sigmask(SIG_BLOCK, &stops, &before);
	watched[1] = (struct pollfd){ .fd = signals, .events = POLLIN };
	TEMP_FAILURE_RETRY(poll(watched, G_N_ELEMENTS(watched), -1));
	cozctl_session_stop(session);
	result = cozctl_session_wait(session, COZCTL_FOREVER);
	while (read(signals, &received, sizeof(received)) > 0)
		continue;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(signals);
	return result;
}

static int show_ending(struct cozctl_session *session, int result,
		       const struct cozctl_config *config, const char *output)
{
	struct cozctl_progress outcome = { .size = sizeof(outcome) };
	int status = message_result(result);

	cozctl_session_progress(session, &outcome);
	if (!result && !config->no_pause && (config->until_confident || config->repeat > 1))
		message("%s", endings[outcome.ending]);
	if (outcome.ending == COZCTL_END_NO_POINTS && config->nr_pids)
		points_suggest(config->pids, config->nr_pids);
	if (outcome.experiments || (config->no_pause && !result))
		show_outcome(output, &outcome);
	return status;
}

static int wait_for_command(struct cozctl_session *session, const struct cozctl_config *config)
{
	struct cozctl_command_result result = { .size = sizeof(result) };
	pid_t survivor = cozctl_session_survivor(session);
	const char *name = config->command[0];

	if (survivor)
		message("profiling is over; waiting for %s (pid %d) to exit", name, survivor);
	cozctl_session_wait_command(session, &result);
	if (config->repeat > 1 && result.runs && result.status)
		message("run %u of %s ended with status %d", result.runs, name, result.status);
	else if (config->repeat > 1 && result.runs)
		message("ran %s %u time%s", name, result.runs, result.runs == 1 ? "" : "s");
	return result.status;
}

static int record(struct cozctl_client *client, const struct cozctl_config *config,
		  const char *path)
{
	const struct cozctl_output output = { .size = sizeof(output), .path = path };
	struct status_line line;
	const struct cozctl_observer observer = {
		.size = sizeof(observer),
		.data = &line,
		.deferred = show_deferral,
		.progress = show_progress,
		.note = show_note,
		.warning = show_warning,
	};
	bool had_terminal = controls_terminal() && !is_ignored(SIGHUP);
	struct cozctl_session *session;
	int result, own_status, command_status;

	status_line_init(&line, path, config->duration_ns);
	result = cozctl_session_begin(client, config, &output, &observer, &session);
	if (result)
		return message_result(result);
	/* Only now, so that a command starts with our caller's settings. */
	allow_many_files();
	/* If our caller ignores SIGCHLD, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	result = wait_for_end(session);
	status_line_erase(&line);
	own_status = show_ending(session, result, config, path);
	/* The kernel tells the command of that hangup only once we have exited. */
	if (had_terminal && !controls_terminal() && cozctl_session_survivor(session))
		return STATUS_HUNG_UP;
	command_status = config->command ? wait_for_command(session, config) : 0;
	return command_status ? command_status : own_status;
}

int recording_run(const struct cozctl_config *config, const char *output)
{
	struct cozctl_client *client;
	int status = message_result(cozctl_client_open(NULL, &client));

	if (!status)
		status = record(client, config, output);
	cozctl_client_close(client);
	return status;
}
