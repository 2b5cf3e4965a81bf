// SPDX-License-Identifier: GPL-2.0
#include "launch/launch.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/runtimes.h"

#define STATUS_NOT_EXECUTABLE	126
#define STATUS_NOT_FOUND	127
#define DEFAULT_PATH		"/bin:/usr/bin"

static bool refuse(struct launch *launch, int cause, GError **err)
{
	const char *name = launch->command[0];

	launch->refusal = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
	if (cause == ENOENT && !launch->program)
		return error_set(err, ERROR_NOT_FOUND,
				 "can't run %s: command not found\n"
				 "Check its name, or give its path, as in: cozctl run ... -- ./PROGRAM",
				 name);
	if (cause == EACCES && launch->account)
		return error_set(err, ERROR_FAILED,
				 "user %s can't run %s: %s\n"
				 "Check its mode and those of its folders with: namei -l PATH",
				 account_name(launch->account), name, g_strerror(cause));
	return error_set(err, ERROR_FAILED,
			 "can't run %s: %s\nCheck its type, mode and interpreter with: file %s",
			 name, g_strerror(cause), name);
}

/* As that user's shell would: a file that the user can't run gives way to a later one. */
static int find_as_user(struct launch *launch)
{
	const char *name = launch->command[0];
	const char *search = strchr(name, '/') ? ":" : g_getenv("PATH");
	g_auto(GStrv) folders = g_strsplit(search ? search : DEFAULT_PATH, ":", -1);
	int cause = ENOENT;

	for (char **folder = folders; *folder; folder++) {
		g_autofree char *path = *name == '/' ? g_strdup(name) :
					g_build_filename(**folder ? *folder : ".", name, NULL);

		if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
			continue;
		cause = account_check_program(launch->account, path);
		if (!cause) {
			launch->program = g_steal_pointer(&path);
			break;
		}
	}
	return cause;
}

static bool find_program(struct launch *launch, GError **err)
{
	const char *name = launch->command[0];
	int cause = ENOENT;

	if (launch->account)
		cause = find_as_user(launch);
	else
		launch->program = g_find_program_in_path(name);
	if (launch->program)
		return true;
	return refuse(launch, strchr(name, '/') && !access(name, F_OK) ? EACCES : cause, err);
}

static void exec_command(const struct launch *launch, char **environment)
{
	const struct offer_source *source =
		launch->counters ? counters_source(launch->counters) : NULL;
	char *extended[offer_room(environment)];
	struct offer offer;

	if (source && offer_make(&offer, source, launch->program, environment, extended)) {
		execvpe(launch->program, launch->command, extended);
		offer_settle(source);
		if (errno != E2BIG)
			return;
	}
	execvpe(launch->program, launch->command, environment);
}

/* Our caller may have threads, so all that follows the fork is async-signal-safe. */
static G_NORETURN void become_command(const struct launch *launch, int gate, char **environment,
				      bool stdout_to_stderr)
{
	char go;
	int cause;

	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(0);
	if ((!stdout_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) &&
	    (!launch->repeater || repeater_fork_runs(launch->repeater, &gate)) &&
	    (!launch->account || account_assume(launch->account)))
		exec_command(launch, environment);
	cause = errno;
	send(gate, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

static bool fork_child(struct launch *launch, const struct launch_options *options)
{
	g_auto(GStrv) environment = runtimes_introduce(launch->command, g_get_environ());
	int gate[2];
	pid_t pid;

	if (options->repeat > 1) {
		launch->repeater = repeater_new(options->repeat);
		if (!launch->repeater)
			return false;
	}
	if (launch->account)
		environment = account_introduce(launch->account, environment);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return false;
	launch->gate = gate[0];
	pid = fork();
	if (!pid) {
		close(gate[0]);
		become_command(launch, gate[1], environment, options->stdout_to_stderr);
	}
	close(gate[1]);
	launch->pid = MAX(pid, 0);
	return pid > 0;
}

bool launch_hold(struct launch *launch, char *const *command, const struct launch_options *options,
		 GError **err)
{
	*launch = (struct launch){ .command = command, .gate = -1 };
	if (options->user) {
		launch->account = account_find(options->user, err);
		if (!launch->account)
			return false;
	}
	if (!find_program(launch, err))
		return false;
	if (options->offer_counters || counters_wanted_by(launch->program)) {
		launch->counters = counters_new(err);
		if (!launch->counters ||
		    (launch->account && !counters_lend(launch->counters, launch->account, err)))
			return false;
	}
	return fork_child(launch, options) ||
	       error_set(err, ERROR_FAILED, "can't start a process: %s\nSee the limits: ulimit -a",
			 g_strerror(errno));
}

bool launch_release(struct launch *launch, GError **err)
{
	int cause;

	/* A child that was killed while held reads as one that ran: waiting gives the signal. */
	send(launch->gate, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(launch->gate, &cause, sizeof(cause))) == sizeof(cause))
		return refuse(launch, cause, err);
	launch->running = true;
	return true;
}

bool launch_is_alive(const struct launch *launch)
{
	siginfo_t exited = { 0 };

	return launch->running &&
	       !waitid(P_PID, (id_t)launch->pid, &exited, WEXITED | WNOHANG | WNOWAIT) &&
	       !exited.si_pid;
}

int launch_wait(struct launch *launch)
{
	int status = 0;

	g_clear_pointer(&launch->program, g_free);
	if (launch->gate >= 0)
		close(launch->gate);
	if (launch->repeater)
		repeater_stop(launch->repeater);
	if (launch->pid)
		TEMP_FAILURE_RETRY(waitpid(launch->pid, &status, 0));
	if (launch->repeater)
		launch->runs = repeater_runs(launch->repeater);
	g_clear_pointer(&launch->repeater, repeater_free);
	g_clear_pointer(&launch->counters, counters_free);
	g_clear_pointer(&launch->account, account_free);
	return launch->refusal ? launch->refusal : repeater_shell_status(status);
}
