// SPDX-License-Identifier: GPL-2.0
#include "launch/lender.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct lender {
	pid_t pid;
	int leash;
	int fds[LENDER_FILES];	/* its own numbers */
};

/*
 * If the lender is killed, a program may be about to open the path. Only the same user's processes
 * can then answer to it, and they are unlikely to have so high a descriptor.
 */
static int open_high(const char *path)
{
	int limit = MIN(getdtablesize(), FD_SETSIZE);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int high;

	if (fd < 0)
		return -1;
	high = fcntl(fd, F_DUPFD_CLOEXEC, g_random_int_range(limit / 2, limit * 3 / 4));
	close(fd);
	return high;
}

/* The user can read this process's memory, so it must be a new program and not a copy of us. */
static G_NORETURN void hold_files(const struct lender *lender, const struct account *account,
				  int leash)
{
	static char *const command[] = { "sh", "-c", "echo; read end", "coz-lender", NULL };
	static char *const environment[] = { NULL };
	int end = fcntl(leash, F_DUPFD, STDERR_FILENO + 1);
	bool ready = setsid() >= 0 && !chdir("/") &&
		     !close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		ready = ready && dup2(end, fd) >= 0;
	for (int i = 0; i < LENDER_FILES; i++)
		ready = ready && !fcntl(lender->fds[i], F_SETFD, 0);
	if (ready && account_assume(account))
		execve("/bin/sh", command, environment);
	_exit(EXIT_FAILURE);
}

static bool start(struct lender *lender, const struct account *account)
{
	int leash[2];
	char greeting;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, leash))
		return false;
	lender->leash = leash[0];
	lender->pid = fork();
	if (!lender->pid)
		hold_files(lender, account, leash[1]);
	close(leash[1]);
	if (lender->pid < 0)
		return false;
	errno = ECHILD;
	return TEMP_FAILURE_RETRY(read(lender->leash, &greeting, 1)) == 1;
}

struct lender *lender_new(const struct account *account, char *const paths[LENDER_FILES])
{
	struct lender *lender = g_new0(struct lender, 1);
	int opened, cause;
	bool started;

	lender->leash = -1;
	for (opened = 0; opened < LENDER_FILES; opened++) {
		lender->fds[opened] = open_high(paths[opened]);
		if (lender->fds[opened] < 0)
			break;
	}
	started = opened == LENDER_FILES && start(lender, account);
	cause = errno;
	while (opened--)
		close(lender->fds[opened]);
	if (!started)
		g_clear_pointer(&lender, lender_free);
	errno = cause;
	return lender;
}

void lender_free(struct lender *lender)
{
	siginfo_t exited = { 0 };

	/* The user may have stopped it. If our caller has reaped it, the pid is no longer ours. */
	if (lender->pid > 0 && !waitid(P_PID, (id_t)lender->pid, &exited, WEXITED | WNOHANG) &&
	    !exited.si_pid) {
		kill(lender->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(lender->pid, NULL, 0));
	}
	if (lender->leash >= 0)
		close(lender->leash);
	g_free(lender);
}

char *lender_path(const struct lender *lender, int index)
{
	return g_strdup_printf("/proc/%d/fd/%d", lender->pid, lender->fds[index]);
}
